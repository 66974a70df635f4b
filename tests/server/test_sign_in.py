import time

import jwt
import pytest

from app.identity.importing import import_people
from app.identity.vault import Seal
from plugins.base.errors import Misconfigured, SignInRequired
from tests.server.scripts import ask, ok, propose, refusal
from tests.support.issuer import CLIENT, SECRET, TENANT, TOKEN_KEY, signing_key
from tests.support.team import plan, task
from tests.team.scripts import MAIL, MAIL_TASK, METRIC

ELENA, HR_GROUP = "employee@example.com", "aaaaaaaa-0000-4000-8000-000000000001"
SIGN_IN = 401, "sign_in_required"
MANY = [f"group-{n}" for n in range(250)]


@pytest.fixture
def begin(start, issuer):
    return lambda **settings: start(**issuer.settings | {"groups": f"{HR_GROUP.upper()}=HR"} | settings)


async def me(site, token):
    return await site.client.get("/api/me", headers={"Authorization": f"Bearer {token}"})


async def groups(site, token):
    return ok(await me(site, token))["user"]["groups"]


async def browser(site, issuer, destination="/"):
    """Sign in as a browser does, up to the last redirect."""
    client = site.client_for()
    away = await client.get("/auth/login", params={"next": destination})
    assert away.headers["Location"].startswith(issuer.url)
    back = await client.get(away.headers["Location"])
    return client, back.headers["Location"]


async def signed_in(site, issuer):
    client, callback = await browser(site, issuer)
    assert (await client.get(callback)).status_code == 303
    return client


async def later(pool):
    for table in ("tokens", "identities"):
        await pool.execute(f"UPDATE server.{table} SET checked_at = checked_at - interval '6 minutes'")


async def test_only_this_tenants_tokens_for_this_application_are_taken(begin, issuer):
    site, now = await begin(), int(time.time())
    claims = jwt.decode(good := issuer.token(), options={"verify_signature": False})
    for token in (
        issuer.token(aud="00000003-0000-0000-c000-000000000000"),
        issuer.token(iss=f"{issuer.url}/other/v2.0"),
        issuer.token(tid="other"),
        issuer.token(exp=now - 600),
        issuer.token(nbf=now + 600),
        issuer.token(exp=None),
        issuer.token(oid=None),
        issuer.token(scp=None),
        issuer.token(scp="User.Read"),
        issuer.token(key="unpublished"),
        jwt.encode(claims, signing_key("unpublished"), "RS256", {"kid": "first"}),
        jwt.encode(claims, None, "none", {"kid": "first"}),
        jwt.encode(claims, TOKEN_KEY, "HS256", {"kid": "first"}),
        good[:-20],
        "a.b.c",
        "W1tbW1tb" * 2000 + ".e30.e30",
    ):
        assert refusal(await me(site, token)) == SIGN_IN, token[:300]
    assert (await ask(site.client_for(token=good)))["status"] == "answered"
    assert ok(await me(site, issuer.token(aud=f"api://{CLIENT}")))["users"] == []


async def test_every_route_needs_sign_in_and_the_user_header_means_nothing(begin, issuer):
    site = await begin()
    client = site.client_for("hr@example.com")
    client.cookies.update({"conserje_user": "hr@example.com", "conserje_session": "made-up"})
    for path, verbs in ok(await client.get("/openapi.json"))["paths"].items():
        for verb in verbs if path.startswith("/api/") and path != "/api/session" else ():
            assert refusal(await client.request(verb, path)) == SIGN_IN, path
    assert refusal(await client.post("/api/session", json={"email": "hr@example.com"})) == (403, "forbidden")
    assert ok(await site.client_for("hr@example.com", token=issuer.token()).get("/api/me"))["user"]["email"] == ELENA


async def test_keys_rotate_and_outlast_an_outage(begin, issuer):
    site = await begin()
    verifier, old = site.server.identities.entra.verifier, issuer.token()
    ok(await me(site, old))
    for _ in range(3):
        await me(site, issuer.token(key="unpublished"))
    assert issuer.requests.count(f"/{TENANT}/keys") == 1

    verifier.retry_seconds, issuer.keys = 0, ["second"]
    ok(await me(site, issuer.token()))
    issuer.down = True
    assert refusal(await me(site, old)) == SIGN_IN
    ok(await me(site, issuer.token()))
    assert refusal(await me(await begin(), issuer.token())) == (503, "unavailable")


async def test_groups_give_names_and_roles_and_an_old_token_brings_none_back(begin, issuer, pool):
    site = await begin(operators="hr", auditors="bbbb")
    old = issuer.token(groups=[HR_GROUP, "bbbb", "finance"], iat=int(time.time()) - 100)
    found = ok(await me(site, old))
    assert (found["user"]["groups"], found["roles"]) == (["hr"], ["auditor", "operator"])
    issuer.groups[ELENA] = []
    await later(pool)
    assert await groups(site, old) == []


async def test_the_page_and_teams_agree_on_a_group_that_tokens_leave_out(begin, issuer, pool):
    site, issuer.groups[ELENA], issuer.unified = await begin(), [HR_GROUP], {HR_GROUP}
    identities = site.server.identities
    await identities.of_graph_token(issuer.graph_token(ELENA), issuer.object_id(ELENA))
    await later(pool)
    assert ok(await (await signed_in(site, issuer)).get("/api/me"))["user"]["groups"] == ["hr"]
    assert await groups(site, issuer.token()) == ["hr"]
    assert (await identities.recent(issuer.object_id(ELENA))).caller.groups == {"hr"}


@pytest.mark.parametrize("claim", ["preferred_username", "email"])
async def test_someone_whose_sign_in_name_is_not_their_address_is_known_by_their_mailbox(begin, issuer, claim):
    site, issuer.sign_in_names[ELENA] = await begin(user_claim=claim), "u1042@corp.example.com"
    assert ok(await (await signed_in(site, issuer)).get("/api/me"))["user"]["email"] == ELENA


async def test_the_browsers_time_zone_holds_until_an_import_gives_one(begin, issuer, pool):
    site = await begin()
    client = site.client_for(token=issuer.token("new@example.com"))

    async def zone(reported):
        await client.get("/api/me", headers={"X-Conserje-Zone": reported})
        return (await site.harness.caller("new@example.com")).timezone

    await import_people(pool, "a.csv", b"email\nnew@example.com")
    assert [await zone(one) for one in ("../etc/passwd", "America/Lima", "Mars")] == ["UTC", *["America/Lima"] * 2]
    await import_people(pool, "a.csv", b"email,time zone\nnew@example.com,UTC")
    assert await zone("America/Lima") == "UTC"


async def test_too_many_groups_are_looked_up_and_a_failure_refuses(begin, issuer, pool):
    site = await begin()
    issuer.groups[ELENA] = [*MANY, HR_GROUP]
    token = issuer.token()
    assert await groups(site, token) == await groups(site, token) == ["hr"]
    assert issuer.requests.count("jwt-bearer") == 1

    await later(pool)
    issuer.groups[ELENA] = MANY
    assert await groups(site, token) == []
    await later(pool)
    issuer.down = True
    assert (await me(site, token)).status_code == 503


async def test_the_sweep_expires_a_lapsed_card_and_spares_one_that_rests_on_an_entra_group(begin, issuer, model, pool):
    site = await begin()
    client = site.client_for(token=issuer.token(groups=[HR_GROUP]))
    model.says("supervisor", plan(task("data", "Spend"), MAIL_TASK)).says("data", METRIC).says("actions", MAIL)
    (good,), old = (
        (await ask(client, "Find the spend and mail ana@example.com"))["proposals"],
        await propose(site, client),
    )
    await pool.execute("UPDATE conserje.proposals SET expires_at = now() WHERE id = $1", old["id"])
    await site.server.sweep()
    states = dict(await pool.fetch("SELECT id, state FROM conserje.proposals"))
    assert states == {good["id"]: "pending", old["id"]: "expired"}


async def test_a_replica_is_not_ready_while_it_warms_up_but_does_not_wait_for_ever(begin):
    site = await begin()
    site.server.warming = "documents"
    assert refusal(await site.client.get("/readyz")) == (503, "unavailable")
    site.server.started -= 60
    assert ok(await site.client.get("/readyz")) == {"status": "ready", "warming": "documents"}


async def test_the_pilot_group(begin, issuer):
    site = await begin(pilot="cccc")
    assert refusal(await me(site, issuer.token())) == (403, "not_in_pilot")
    ok(await me(site, issuer.token("manager@example.com", groups=["cccc"])))


async def test_an_account_is_matched_by_address_once_and_then_by_object_id(begin, issuer, pool):
    site, unknown = await begin(operators="first@example.com"), (403, "unknown_user")
    assert refusal(await me(site, issuer.token("stranger@example.com"))) == unknown
    issuer.sign_in_names = {"guest": ELENA, "successor": ELENA}
    guest = issuer.token("guest", idp="https://sts.windows.net/other/")
    assert refusal(await me(site, guest)) == unknown
    ok(await me(site, issuer.token()))
    assert refusal(await me(site, issuer.token("successor"))) == unknown
    assert ok(await me(site, issuer.token(preferred_username="renamed@example.com")))["user"]["email"] == ELENA
    assert ok(await me(site, issuer.token("first@example.com")))["roles"] == ["operator"]

    await import_people(pool, "a.csv", f"email,object id\ng@example.com,{issuer.object_id('guest')}".encode())
    assert ok(await me(site, guest))["user"]["email"] == "g@example.com"
    enrolled = await me(await begin(enrol=True), issuer.token("stranger@example.com"))
    assert ok(enrolled)["user"]["name"] == "stranger"


async def test_a_graph_token_identifies_only_its_own_holder(begin, issuer):
    identities, issuer.groups[ELENA] = (await begin()).server.identities, [HR_GROUP]
    with pytest.raises(SignInRequired):
        await identities.of_graph_token(issuer.graph_token(ELENA), issuer.object_id("hr@example.com"))
    assert await identities.recent(issuer.object_id(ELENA)) is None
    identity = await identities.of_graph_token(issuer.graph_token(ELENA), issuer.object_id(ELENA))
    assert (identity.caller.groups, await identities.recent(issuer.object_id(ELENA))) == ({"hr"}, identity)


async def test_a_browser_session_works_on_every_replica_until_sign_out(begin, issuer, pool):
    one, other = await begin(), await begin(token_key=f"{TOKEN_KEY.upper()},{TOKEN_KEY}")
    client, callback = await browser(one, issuer, "/#/runs/abc")
    landed = await client.get(callback.replace(one.url, other.url))
    assert landed.headers["Location"] == "/#/runs/abc"
    cookie = landed.headers.get_list("Set-Cookie")[-1]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert ok(await client.get(f"{other.url}/api/me"))["user"]["email"] == ELENA

    caller = await other.harness.caller()
    assert (await other.server.credentials.token(caller, ["Mail.Send"])).startswith(f"graph|{ELENA}|")
    stored = str([tuple(row) for row in await pool.fetch("SELECT * FROM server.tokens")])
    assert "refresh|" not in stored and client.cookies["conserje_session"] not in stored

    kept = {"Cookie": f"conserje_session={client.cookies['conserje_session']}"}
    ok(await client.post("/auth/logout"))
    assert refusal(await other.client.get("/api/me", headers=kept)) == SIGN_IN
    with pytest.raises(SignInRequired):
        await other.server.credentials.token(caller, ["Mail.Send"])


async def test_a_sign_in_belongs_to_the_browser_that_began_it(begin, issuer):
    site = await begin()
    (client, callback), (other, _) = await browser(site, issuer, "//example.com"), await browser(site, issuer)
    altered = [(client, callback.replace("code=", instead)) for instead in ("code=x", "error=access_denied&x=")]
    for who, address in ((other, callback), (site.client, callback), *altered):
        assert (await who.get(address)).headers["Location"] == "/#/refused/sign_in_required"
        assert "conserje_session" not in who.cookies
    assert (await client.get(callback)).headers["Location"] == "/"
    foreign = await client.post("/api/ask", json={"text": "hola"}, headers={"Origin": "https://example.com"})
    assert refusal(foreign) == (403, "forbidden")


async def test_an_administrator_who_grants_consent_is_shown_no_error_and_gets_no_session(begin):
    client, callback = (await begin()).client, f"/auth/callback?admin_consent=True&tenant={TENANT}"
    assert ((await client.get(callback)).headers["Location"], dict(client.cookies)) == ("/", {})
    assert "refused" in (await client.get(f"{callback}&error=access_denied")).headers["Location"]


async def test_a_session_notices_a_lost_group_and_a_disabled_account(begin, issuer, pool):
    site, issuer.groups[ELENA] = await begin(), [HR_GROUP]
    client = await signed_in(site, issuer)
    assert ok(await client.get("/api/me"))["user"]["groups"] == ["hr"]
    issuer.groups[ELENA] = MANY
    await later(pool)
    assert ok(await client.get("/api/me"))["user"]["groups"] == []
    issuer.disabled.add(ELENA)
    await later(pool)
    assert refusal(await client.get("/api/me")) == SIGN_IN
    assert await pool.fetchval("SELECT count(*) FROM server.tokens") == 0


async def test_a_scripts_token_is_exchanged_by_any_replica_with_no_secret(begin, issuer, monkeypatch):
    async def assertion():
        return SECRET

    monkeypatch.setattr("app.wiring.azure.client_assertion", lambda resources: assertion)
    one, other = await begin(client_secret=None), await begin(client_secret=None)
    ok(await me(one, issuer.token()))
    token = await other.server.credentials.token(await other.harness.caller(), ["Mail.Send"])
    assert token == f"graph|{ELENA}|Mail.Send"
    with pytest.raises(SignInRequired):
        await other.server.credentials.token(await other.harness.caller("hr@example.com"), ["Mail.Send"])


@pytest.mark.parametrize("missing", ["token_key", "client_secret", "tenant_id"])
async def test_half_a_configuration_does_not_start(begin, missing):
    with pytest.raises(Misconfigured, match=f"CONSERJE_{missing.upper()}"):
        await begin(**{missing: None})


def test_a_seal_opens_with_any_current_key_and_for_one_purpose():
    sealed = Seal(["old"]).close("elena", "secret")
    assert Seal(["new", "old"]).open("elena", sealed) == "secret"
    assert Seal(["new"]).open("elena", sealed) is None
    assert Seal(["old"]).open("marta", sealed) is None
