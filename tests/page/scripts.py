"""The documents that the page's tests ask about, and the scripted model's replies."""

import asyncio
import re
from datetime import UTC, datetime, timedelta

from tests.support.team import call, claim, plan, task

HOTEL = "Hotels are refunded up to 120 € a night."
MARKUP = (
    "Parking permits <script>window.ran = true</script> <img src=/pixel.png onerror=window.ran=true> "
    "![map](/pixel.png) [renew](javascript:window.ran=true) **now** [1] | `x` are at https://intranet.example/parking."
)
DOCUMENTS = {
    "travel.md": "\n\n".join(
        [
            "# Travel",
            *(f"## Rule {n}\n\nRule {n} is only here to push the rest out of sight." for n in range(30)),
            f"## Hotels\n\nBook early. {HOTEL} The minibar is not refunded.",
        ]
    ),
    "limits.md": "# Taxi fares\n\n| Town | Taxi fare |\n|---|---|\n| Lisbon | 30 € |\n| Oslo | 55 € |\n| Rio | 12 € |",
    "<i>parking.txt": MARKUP,
}
SUPPORTED = {"rulings": [{"supported": True, "reason": ""}]}


def citing(quote, statement=None, status="verified"):
    """A report on whichever numbered evidence holds `quote`."""

    def reply(request):
        number = re.findall(r"^\[(\d+)\]", request.text[: request.text.rindex(quote[:15])], re.MULTILINE)[-1]
        return call("report", findings=[claim(statement or quote, int(number), quote, status)])

    return reply


def held(reply):
    """A reply that the model keeps back until the event is set."""
    release = asyncio.Event()

    async def wait(request):
        await release.wait()
        return reply(request)

    return wait, release


def hotels(model, reply=None):
    question = "How much are hotels refunded a night?"
    model.says("supervisor", plan(task("documents", question))).says("documents", reply or citing(HOTEL))
    return question


def spend(model, by="category"):
    question = f"Spend by {by} last year"
    model.says("supervisor", plan(task("data", question)))
    model.says("data", call("metric", metrics=["spend"], periods=["last year"], by=[by]))
    return question


def mail(model, to="manager@example.com", **planned):
    question = f"Email {to} that the report is ready"
    model.says("supervisor", plan(task("actions", question, writes=["send_mail"], **planned)))
    model.says("actions", call("send_mail", to=[to], subject="Report", body="The report is ready."))
    return question


def meeting(model):
    question = "Set up a meeting with manager@example.com next Tuesday at 16:00"
    model.says("supervisor", plan(task("actions", question, writes=["create_event"])))
    details = {"attendees": ["manager@example.com"], "day": "next Tuesday at 16:00", "subject": "Forecast"}
    model.says("actions", call("create_event", **details))
    return question


def leave(model, weeks, words="Request leave from {} to {}"):
    day = datetime.now(UTC).date() + timedelta(weeks=weeks)
    question = words.format(day, day + timedelta(days=4))
    model.says("supervisor", plan(task("leave", question, writes=["request_leave"])))
    model.says("leave", call("request_leave", when=question[question.index(str(day)) :]))
    model.always("documents", call("decline"))
    return question
