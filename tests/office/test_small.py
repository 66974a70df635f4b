"""What the help for a weak model makes of its forms. The forms are scripted, with the slips that such a model makes."""

import pytest

from app.small.office import begin
from app.small.work import Work
from plugins.base import Asked, Finding, Foreign, Prepared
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
        Work(job(text, now=NOW, **fields), clerk.plugin, tools, (tool,), text, earlier, False, call, ask)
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
    assert (mail.arguments.recipients, mail.arguments.body) == ((ROSA, ITZEL), "Marta signed.") and mail.omitted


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
