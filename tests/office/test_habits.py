import pytest

from plugins.office import habits
from tests.office.clerk import FELIX, MARTA, ROSA

AVOID, TRY = "When I pick a time, I avoid this: {}.".format, "When I pick a time, I try for this: {}.".format


@pytest.mark.parametrize(
    ("wish", "effects"),
    [
        ("45-minute meetings, never before 10", ["Meetings last 45 minutes unless you say.", AVOID("before 10:00")]),
        ("No meetings between 12 and 2", [AVOID("12:00–14:00")]),
        ("Prefiero las reuniones entre las 12 y las 2", [TRY("12:00–14:00")]),
        (
            "Reuniones de 20 minutos y nunca después de las 5",
            ["Meetings last 20 minutes unless you say.", AVOID("from 17:00")],
        ),
        ("No meetings before 10 or after 4pm", [AVOID("before 10:00"), AVOID("from 16:00")]),
        ("No meetings on Mondays, Wednesdays or Fridays", [AVOID("Monday, Wednesday, and Friday")]),
        ("No meetings on Friday afternoons", [AVOID("Friday, from 14:00")]),
        ("No meetings before 10 except on Fridays", []),
        ("Always cc my manager", ["Mails go with a copy to my manager."]),
        ("Pon siempre en copia a Félix en mis correos", ["Mails go with a copy to Félix."]),
        ("Always cc my manager on mails to clients", []),
        ("Never cc my manager", []),
    ],
)
def test_what_code_makes_of_a_wish(wish, effects):
    assert habits.effects(wish, "en") == effects


async def test_a_slot_keeps_to_every_wish_or_the_card_says_that_it_cannot(clerk):
    wishes, draft = ("45-minute meetings, never before 11:30", "No meetings between 12 and 2"), {"attendees": ["Rosa"]}
    meeting = await clerk.propose("create_event", draft | {"day": "tomorrow"}, preferences=wishes)
    assert (f"{meeting.start:%H:%M}–{meeting.end:%H:%M}", clerk.last.omitted) == ("14:00–14:45", ())
    await clerk.propose("create_event", draft | {"day": "Friday"}, preferences=("No meetings on Fridays",))
    assert clerk.last.omitted == ("No free time then fits all of your preferences.",)


async def test_a_standing_copy_is_on_the_card_and_can_be_taken_off(clerk):
    wishes = ("Always cc my manager", "Always copy Zoltan")
    mail = await clerk.propose("send_mail", {"to": ["Rosa"], "body": "Done."}, preferences=wishes)
    assert (mail.to, mail.cc) == ((ROSA,), (MARTA,)) and "Zoltan" in clerk.last.omitted[0]
    assert (await clerk.correct({"remove": ["Marta"]}, preferences=wishes)).cc == ()
    assert (await clerk.propose("send_mail", {"to": ["Marta"], "body": "Done."}, preferences=wishes)).cc == ()
    reply = await clerk.propose("reply_mail", {"sender": "Félix", "body": "Today."}, preferences=wishes)
    assert (reply.to, reply.cc) == ((FELIX,), (MARTA,))
