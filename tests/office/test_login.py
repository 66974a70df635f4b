"""The real MSAL against the Entra stand-in."""

import pytest

from app.local.login import Login, authority, sign_out, signed_in_email
from app.local.sample.staff import employee
from app.settings import Settings
from app.wiring.office import office
from plugins.base.errors import Misconfigured, NoEffect, SignInRequired
from plugins.office.entra import CALENDAR, MAILBOX, SCOPES, ConsentMissing, OnBehalfOf
from tests.office.clerk import ELENA, MARTA
from tests.support.entra import CLIENT, SECRET, graph_token, running_entra, user_token


@pytest.fixture
def entra(tmp_path, monkeypatch):
    with running_entra(tmp_path) as entra:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(entra.certificate))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield entra


@pytest.fixture
def settings(entra, tmp_path):
    return Settings(home=tmp_path / "home", **entra.settings)


async def test_signing_in_gives_graph_as_that_person_until_signing_out(settings, graph, resources):
    told = []
    assert signed_in_email(settings) is None
    assert Login(settings).sign_in(told.append) == signed_in_email(settings) == ELENA.email
    assert "ABCD1234" in told[0]
    assert [(path.name, path.stat().st_mode & 0o777) for path in settings.home.iterdir()] == [("login.json", 0o600)]
    resources.settings = settings.model_copy(update={"graph_url": graph.url})
    mine = await office(resources)
    assert (await mine.manager(ELENA)).email == MARTA
    with pytest.raises(SignInRequired):
        await mine.manager(employee(MARTA).caller)
    assert sign_out(settings) == ELENA.email
    with pytest.raises(SignInRequired, match="conserje login"):
        await mine.manager(ELENA)


async def test_an_expired_token_is_refreshed_until_the_session_is_revoked(entra, settings):
    entra.lifetime = 1
    Login(settings).sign_in(print)
    assert await Login(settings).token(ELENA, MAILBOX) == graph_token(ELENA.email, MAILBOX)
    assert entra.grants == ["device_code", "refresh_token"]
    entra.revoked.add(ELENA.email)
    with pytest.raises(SignInRequired, match="expired"):
        await Login(settings).token(ELENA, MAILBOX)


def test_a_failed_sign_in_keeps_the_earlier_one_and_a_new_one_replaces_it(entra, settings):
    Login(settings).sign_in(print)
    entra.browser = None
    with pytest.raises(SignInRequired, match="declined"):
        Login(settings).sign_in(print)
    assert signed_in_email(settings) == ELENA.email
    entra.browser = MARTA
    assert Login(settings).sign_in(print) == MARTA
    assert ELENA.email not in (settings.home / "login.json").read_text()


def test_bad_settings_and_a_damaged_file_are_explained(settings):
    with pytest.raises(Misconfigured, match="CONSERJE_CLIENT_ID"):
        Login(settings.model_copy(update={"client_id": None})).sign_in(print)
    with pytest.raises(NoEffect, match="CONSERJE_TENANT_ID"):
        Login(settings.model_copy(update={"tenant_id": "other"})).sign_in(print)
    settings.home.mkdir()
    (settings.home / "login.json").write_text("[{")
    assert signed_in_email(settings) is None


@pytest.mark.parametrize("secret", [SECRET, lambda: SECRET], ids=["secret", "federated"])
async def test_a_server_trades_each_persons_own_token(entra, settings, secret):
    async def presented(caller):
        return user_token(caller.email) if caller == ELENA else None

    credentials = OnBehalfOf(authority(settings), CLIENT, secret, presented)
    for _ in range(2):
        assert await credentials.token(ELENA, MAILBOX) == graph_token(ELENA.email, MAILBOX)
    assert entra.grants == ["jwt-bearer"]
    with pytest.raises(SignInRequired):
        await credentials.token(employee(MARTA).caller, MAILBOX)
    entra.consented = set(SCOPES) - set(CALENDAR)
    with pytest.raises(ConsentMissing, match=CALENDAR[0]):
        await credentials.token(ELENA, CALENDAR)
