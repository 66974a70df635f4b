"""What the help for a weak model makes of its forms. The forms are scripted, with the slips that such a model makes."""

import pytest

from app.small.office import begin
from app.small.office.series import find_repetition
from app.small.work import Work
from plugins.base import Asked, Finding, Foreign, Prepared, Question, Table
from tests.office.clerk import FELIX, ITZEL, MARTA, NOW, ROSA
from tests.support.jobs import job


async def run(clerk, tool, text, *forms, earlier="", **fields):
    """The outcome, once the model has given exactly these replies."""
    replies, tools = list(forms), {one.name: one for one in await clerk.plugin.tools()}

    async def ask(*_):
        return replies.pop(0)

    async def call(name, draft):
        return await clerk.ask(name, draft.model_dump(exclude_unset=True), text, **fields)

    outcome = await begin(
        Work(job(text, now=NOW, **fields), clerk.plugin, tools, (tool,), text, earlier, False, call, ask, odds=None)
    )
    assert not replies
    return outcome


def meeting(who=(), when="", about="", **more):
    return {"who": list(who), "when": when, "about": about, "repeats": False, **more}


def times(prepared):
    return f"{prepared.arguments.start:%m-%d %H:%M}-{prepared.arguments.end:%H:%M}"


@pytest.mark.parametrize(
    ("tool", "text", "shown"),
    [
        ("agenda", "¿Qué tengo mañana por la tarde?", "Cuentas de México"),
        ("agenda", "¿Qué tuve el lunes?", "22 Mar"),
        ("agenda", "when is my next 1:1 with itzel", "Cuentas de México"),
        ("read_mail", "any emails from Felix?", "Justificantes"),
        ("read_mail", "léeme el último correo de mi jefa", "Previsión"),
        ("read_mail", "mail before yesterday", "Delivery dates"),
        ("free_slots", "When are Itzel and I free on Monday?", "17:00–18:00"),
        ("find_person", "Who is my manager?", MARTA),
        ("find_person", "busca a rosa quintana", ROSA),
    ],
)
async def test_a_plain_question_needs_no_model(clerk, tool, text, shown):
    [evidence] = (await run(clerk, tool, text)).evidence
    assert shown in evidence.text


async def test_a_short_follow_up_asks_the_earlier_question_again(clerk):
    outcome = await run(clerk, "free_slots", "and on Tuesday?", earlier="When is Itzel free on Monday?", follows=True)
    assert "Itzel" in outcome.findings[0].statement and "30 Mar" in outcome.findings[0].statement


async def test_a_question_that_only_names_a_day_is_handed_on(clerk):
    form = {"topic": "other", "who": [], "when": "today", "about": "lunch"}
    assert isinstance(await run(clerk, "agenda", "What's for lunch today?", form), Foreign)


@pytest.mark.parametrize(
    ("text", "form", "when"),
    [
        ("An hour with Rosa Tuesday next week at 3:30", meeting(["Rosa"], "Tuesday at 3"), "03-30 15:30-16:30"),
        ("Rosa, mañana a las 11 hora mexicana", meeting(["Rosa"], "mañana a las 11"), "03-25 18:00-18:30"),
        ("Meet Rosa tomorrow at 10am in Mexico", meeting(["Rosa"], "tomorrow"), "03-25 17:00-17:30"),
        ("Meet Rosa on Monday at 3 about Friday's talk", meeting(["Rosa"], "", "Friday's talk"), "03-29 15:00-15:30"),
    ],
)
async def test_a_phrase_that_the_model_cut_short_or_missed_is_read_whole(clerk, text, form, when):
    assert times(await run(clerk, "create_event", text, form)) == when


async def test_nonsense_and_a_surname_are_not_trimmed_away(clerk):
    zone = await run(
        clerk, "create_event", "Meet Rosa tomorrow at 10:00 UTC+99", meeting(["Rosa"], "tomorrow at 10:00")
    )
    name = await run(clerk, "send_mail", "Tell Marta Smith hello", {"to": ["Marta"], "body": "Hello"})
    assert "UTC+99" in zone.text and "Marta Smith" in name.text


async def test_a_correction_adds_to_the_card_and_a_bare_time_needs_no_model(clerk):
    await run(clerk, "create_event", "reunion con Felix el viernes a las 10", meeting(["Felix"], "el viernes a las 10"))
    text = "que sea de una hora y mete tambien a Marta"
    form = meeting(["Marta", "Hora de Marta"], "una hora", remove=["Hora de Marta"])
    longer = await run(clerk, "create_event", text, form, revises=clerk.card_shown)
    assert (longer.arguments.attendees, times(longer)) == ((FELIX, MARTA), "03-26 10:00-11:00")
    assert times(await run(clerk, "create_event", "a las 4", revises=clerk.card_shown)) == "03-26 16:00-17:00"


async def test_the_old_and_the_new_day_of_a_move_are_read_apart(clerk):
    form = {"about": "budget review", "who": ["Félix"], "when": "Tuesday", "to": "Thursday"}
    text = "Move the budget review with Félix from Tuesday to Thursday at 9"
    assert times(await run(clerk, "move_event", text, form)) == "04-01 09:00-10:00"


async def test_the_day_after_a_first_free_slot_is_the_new_day(clerk):
    form = {"about": "budget review", "who": ["Félix"], "when": "Wednesday", "to": "first slot we both have free"}
    text = "Move my budget review with Félix to the first slot we both have free on Wednesday"
    assert times(await run(clerk, "move_event", text, form)) == "03-31 09:00-10:00"


async def test_only_a_room_is_booked_as_one(clerk):
    text = "Meet Rosa on Monday at 10am in Mexico to discuss room for improvement"
    for place in ("Mexico", "room"):
        form = meeting(["Rosa"], "Monday at 10am", "room for improvement", room=place)
        assert (await run(clerk, "create_event", text, form)).arguments.room is None
    form = meeting(["Rosa"], "Monday at 10", room="Retiro")
    assert "retiro" in (await run(clerk, "create_event", "Meet Rosa on Monday at 10 in Retiro", form)).arguments.room


async def test_background_does_not_narrow_the_search_for_a_titled_meeting(clerk):
    form = {"about": "demo", "who": ["Olivares"], "when": "pls cancel"}
    outcome = await run(clerk, "cancel_event", "Olivares pulled out today so the demo is off. pls cancel it", form)
    assert outcome.arguments.subject == "Demo para Olivares"
    form = {"about": "revision del presupuesto", "who": [], "when": "", "to": "4 de la tarde"}
    text = "no voy a llegar a la revision del presupuesto, pasala a las 4 de la tarde"
    assert times(await run(clerk, "move_event", text, form)) == "03-30 16:00-17:00"


async def test_blocked_days_come_from_a_typed_finding_and_never_from_a_quote(clerk):
    leave = Finding(statement="“2027-06-01” from 2027-04-05 to 2027-04-09: 5 days.", status="verified")
    quoted = leave.model_copy(update={"author": "quote"})
    assert "When" in (await run(clerk, "create_event", "block my calendar", meeting(), inputs=(quoted,))).text
    block = (await run(clerk, "create_event", "block my calendar", meeting(), inputs=(leave,))).arguments
    assert (block.all_day, block.start.day, block.end.day) == (True, 5, 10)


async def test_each_person_named_gets_a_role(clerk):
    roles = {"Rosa": "to", "itzel": "cc", "Félix Aranda": "bcc", "Marta": "mentioned"}
    form = {"to": ["Rosa", "Félix Aranda"], "roles": roles, "body": "Marta signed"}
    mail = await run(clerk, "send_mail", "Email Rosa, cc itzel and bcc Félix Aranda, that Marta signed", form)
    assert (mail.arguments.to, mail.arguments.cc, mail.arguments.bcc) == ((ROSA,), (ITZEL,), (FELIX,))
    assert mail.arguments.body == "Marta signed."


async def test_a_made_up_message_and_a_lost_hour_are_asked_about(clerk):
    for body in ("The invoice is 900 euros", "Hope everything goes well"):
        assert "say" in (await run(clerk, "send_mail", "Mail Rosa the invoice", {"to": ["Rosa"], "body": body})).text
    form = {"to": ["Rosa"], "body": "Está pagada."}
    assert "schedule" in (await run(clerk, "send_mail", "Mañana a las 8 dile a Rosa que está pagada", form)).text


async def test_a_question_stored_without_its_draft_is_resumed(clerk):
    asked = Asked(request="Meet Rosa", question="")
    outcome = await run(clerk, "create_event", "tomorrow at 4", meeting(["Rosa"]), asked=asked, state={"tool": "old"})
    assert isinstance(outcome, Prepared) and (outcome.arguments.attendees, times(outcome)) == (
        (ROSA,),
        "03-25 16:00-16:30",
    )


@pytest.mark.parametrize(
    ("text", "form", "first", "rule"),
    [
        ("Meet Rosa every Friday at 4", meeting(["Rosa"], "Friday at 4"), "03-26 16:00", "week 1"),
        ("Meet Rosa on Mondays at 10 until 30 June", meeting(["Rosa"], "30 June"), "03-29 10:00", "week 1 2027-06-30"),
        (
            "weekly sync with Rosa, Tuesday at 10, 6 times",
            meeting(["Rosa"], "Tuesday at 10", "weekly sync", repeats=True),
            "03-30 10:00",
            "week 1 6",
        ),
        ("Rosa, every other Thursday at 11 from 8 April", meeting(["Rosa"], "Thursday at 11"), "04-08 11:00", "week 2"),
        (
            "con Rosa los martes y jueves a las 9 durante dos semanas",
            meeting(["Rosa"], "a las 9"),
            "03-25 09:00",
            "week 1 2027-04-07 [1, 3]",
        ),
        (
            "con Rosa cada 15 días, el viernes a las 12, hasta finales de mayo",
            meeting(["Rosa"], "el viernes"),
            "03-26 12:00",
            "week 2 2027-05-31",
        ),
        (
            "Rosa, every weekday at 9:15 for 15 minutes",
            meeting(["Rosa"], "at 9:15"),
            "03-24 09:15",
            "day 1 [0, 1, 2, 3, 4]",
        ),
        (
            "con Rosa el primer lunes de cada mes a las 10",
            meeting(["Rosa"], "lunes a las 10"),
            "04-05 10:00",
            "month 1 1",
        ),
        (
            "monthly review with Rosa starting 15 April at 10",
            meeting(["Rosa"], "15 April at 10", "review", repeats=True),
            "04-15 10:00",
            "month 1",
        ),
        (
            "Rosa, every Monday at 10 until the end of the year",
            meeting(["Rosa"], "Monday"),
            "03-29 10:00",
            "week 1 2027-12-31",
        ),
        (
            "con Rosa todos los viernes de 10 a 11 a partir del 9 de abril",
            meeting(["Rosa"], "viernes"),
            "04-09 10:00",
            "week 1",
        ),
        (
            "Meet Rosa on Friday at 4 about the weekly rota",
            meeting(["Rosa"], "Friday at 4", "the weekly rota"),
            "03-26 16:00",
            "",
        ),
    ],
)
async def test_a_series_is_read_from_its_own_words_whatever_the_model_copied(clerk, text, form, first, rule):
    prepared = await run(clerk, "create_event", text, form)
    stored = prepared.arguments.model_dump(mode="json")["recurrence"] or {}
    assert (times(prepared)[:11], " ".join(map(str, stored.values()))) == (first, rule)


async def test_a_doubt_about_a_series_is_a_question(clerk):
    for text, repeats in (("A weekly thing with Rosa, Friday at 4", False), ("Rosa, Friday at 4, recurring", True)):
        outcome = await run(clerk, "create_event", text, meeting(["Rosa"], "Friday at 4", repeats=repeats))
        assert outcome.text == "How often?"
    form = {"about": "México", "who": [], "when": "tomorrow", "series": True}
    assert not (await run(clerk, "cancel_event", "Cancel the México meeting tomorrow", form)).arguments.series
    outcome = await run(clerk, "cancel_event", "Cancel the México series tomorrow", form)
    assert [option.label[:9] for option in outcome.options] == ["Thu 25 Ma", "The whole"]
    whole = await run(
        clerk, "cancel_event", "Cancel the whole México series", {"about": "México", "who": [], "when": ""}
    )
    assert whole.arguments.series


async def test_an_invitation_is_answered_with_no_comment_that_was_not_dictated(clerk):
    form = {"answer": "decline", "about": "semanal", "who": [], "when": "Monday"}
    plain = await run(
        clerk, "respond_event", "Decline the semanal on Monday", form | {"comment": "Decline the semanal"}
    )
    assert (plain.arguments.response, plain.arguments.comment, plain.arguments.series) == ("decline", "", None)
    text = "Decline the semanal on Monday and say I travel until Friday"
    told = await run(clerk, "respond_event", text, form | {"comment": "I travel until Friday"})
    assert (times(told), told.arguments.comment) == ("03-29 09:30-10:00", "I travel until Friday.")
    each = await run(
        clerk, "respond_event", "Decline all my meetings from 29 March to 6 April", form | {"about": "", "when": ""}
    )
    assert len(each.others) == 1


@pytest.mark.parametrize(
    ("text", "message", "days", "said"),
    [
        ("I'm off 7 to 9 June, set my out of office", "I'm off 7 to 9 June", "06-07 06-09", "I am out of the office"),
        ("pon el fuera de oficina hasta el viernes", "", "03-24 03-26", "I am out of the office"),
        ("Auto reply from Monday, back on 2 April, saying ask Rosa", "Ask Rosa", "03-29 04-01", "Ask Rosa."),
        ("OOO for two weeks from 5 April", "Thanks for your patience", "04-05 04-18", "I am out of the office"),
        ("Auto reply tomorrow saying I am at a fair", "I am at a fair", "03-25 03-25", "I am at a fair."),
    ],
)
async def test_the_days_of_an_automatic_reply_come_from_the_words(clerk, text, message, days, said):
    reply = (await run(clerk, "set_auto_reply", text, {"switch": "off", "message": message})).arguments
    assert (f"{reply.first_day:%m-%d} {reply.last_day:%m-%d}", reply.message[: len(said)]) == (days, said)


async def test_an_automatic_reply_with_no_days_is_asked_about(clerk):
    assert isinstance(await run(clerk, "set_auto_reply", "set my OOO", {"switch": "on", "message": ""}), Question)


async def test_a_table_is_attached_only_if_they_say_so(clerk):
    shared = (Finding(statement="Spend by city", status="verified", table=Table(columns=("City",), rows=(("Oslo",),))),)
    for text, files in (("Send it to Rosa as an attachment", 1), ("Send it to Rosa", 0)):
        mail = await run(clerk, "save_draft", text, {"to": ["Rosa"], "body": ""}, inputs=shared, shared=shared)
        assert (len(mail.arguments.attachments), "Oslo" in mail.arguments.body) == (files, not files)


async def test_a_body_in_the_other_language_is_asked_for_again(clerk):
    forms = [{"to": ["Marta"], "body": body} for body in ("El informe va con retraso", "the report is late")]
    outcome = await run(clerk, "send_mail", "Tell Marta the report is late", *forms)
    assert outcome.arguments.body == "The report is late."


@pytest.mark.parametrize(
    ("text", "until"),
    [
        ("every day at 9:00 from Jan 18 to Jan 22", "Jan 22"),
        ("el 15 de cada mes, de enero a abril", "abril"),
        ("fridays 1-2pm, 6 weeks starting Jan 15", "6 weeks"),
        ("every Monday from 9 to 10 starting in 2 weeks", None),
        ("every week from Monday to Friday", None),
    ],
)
def test_the_end_of_a_series_is_found_however_it_is_put(text, until):
    assert find_repetition(text, NOW.date()).fields.get("until") == until


async def test_a_pronoun_is_the_one_person_whom_the_earlier_part_names(clerk):
    text = "book a call with her on Monday at 10"
    outcome = await run(
        clerk, "create_event", text, meeting(["her"], "Monday at 10"), words=(f"Tell Rosa yes and {text}",)
    )
    assert outcome.arguments.attendees == (ROSA,)
    unclear = await run(
        clerk, "create_event", text, meeting(["her"], "Monday at 10"), words=(f"Tell Rosa and Marta yes and {text}",)
    )
    assert isinstance(unclear, Question)


async def test_a_noun_that_is_no_title_does_not_hide_the_days_meetings(clerk):
    form = {"topic": "meetings", "who": [], "when": "tomorrow", "about": "plumber", "next": True}
    [evidence] = (await run(clerk, "agenda", "plumber wants to come tomorrow, am I tied up", form)).evidence
    assert "Cuentas de México" in evidence.text


async def test_a_name_beside_manager_asks_for_theirs(clerk):
    form = {"topic": "colleague", "who": ["Itzel"], "when": "", "about": ""}
    [finding] = (await run(clerk, "find_person", "remind me, which boss has Itzel got", form)).findings
    assert finding.statement.startswith("Itzel Montiel reports to Marta")
