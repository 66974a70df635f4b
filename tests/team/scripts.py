"""Replies that many tests need."""

from tests.support.team import call, claim, plan, task

HOTEL = "Hotels are refunded up to 120 € a night."
CAP = "Each department may spend 40.000 € on travel per quarter."
SUPPORTED = {"rulings": [{"supported": True, "reason": ""}]}
METRIC = call("metric", query="spend")
MAIL = call("send_mail", to="ana@example.com", body="The report is ready.")
MAIL_TASK = task("actions", "Mail Ana", writes=["send_mail"])


def report(*claims, **fields):
    return call("report", findings=list(claims), **fields)


QUOTE_HOTEL = report(claim(HOTEL))


async def proposal(team, conversation=None):
    team.model.says("supervisor", plan(MAIL_TASK)).says("actions", MAIL)
    return (await team.ask("Mail ana@example.com that the report is ready", conversation)).proposals[0]
