"""Application Insights. The exporters hide their failures by design, so one event is sent by hand."""

from datetime import UTC, datetime
from functools import partial

from app.doctor.checks import Context, Problem, Trial, missing_role

MONITOR_SCOPE = "https://monitor.azure.com//.default"


def trials(context: Context) -> dict[str, Trial]:
    return {"telemetry": partial(_ingestion, context)} if context.settings.insights_connection else {}


async def _ingestion(context: Context) -> str:
    pairs = (part.partition("=") for part in str(context.settings.insights_connection).split(";"))
    parts = {name.strip().lower(): value.strip() for name, _, value in pairs}
    if not (endpoint := parts.get("ingestionendpoint", "").rstrip("/")):
        raise Problem("The connection string names no endpoint.", "Copy all of it into CONSERJE_INSIGHTS_CONNECTION.")
    envelope = {
        "name": "Microsoft.ApplicationInsights.Event",
        "time": datetime.now(UTC).isoformat(),
        "iKey": parts["instrumentationkey"],
        "data": {"baseType": "EventData", "baseData": {"ver": 2, "name": "conserje.doctor"}},
    }
    token = context.identity and await context.identity.get_token(MONITOR_SCOPE)
    headers = {"Authorization": f"Bearer {token.token}"} if token else {}
    status = (await context.http.post(f"{endpoint}/v2.1/track", json=[envelope], headers=headers)).status_code
    if status in (401, 403):
        raise Problem(f"It refused the event (HTTP {status}).", missing_role("Monitoring Metrics Publisher", "it"))
    if status != 200:
        raise Problem(f"It took no event (HTTP {status}).", "Check its daily cap and CONSERJE_INSIGHTS_CONNECTION.")
    if context.settings.telemetry_content:
        raise Problem("Prompts and replies are being exported.", "Unset CONSERJE_TELEMETRY_CONTENT.", "warning")
    return "Application Insights took an event."
