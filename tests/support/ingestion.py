"""A stand-in for the ingestion endpoint of Application Insights, with local authentication off."""

from aiohttp import web

KEY = "1a5b1a5b-0000-4000-8000-000000000001"
SCOPE = "https://monitor.azure.com//.default"


class Ingestion:
    def __init__(self, tokens):
        self.tokens, self.envelopes, self.down, self.refused = tokens, [], False, 0

    def routes(self):
        # The SDK keeps the slash with which Azure's connection strings end.
        return [web.post(path, self._track) for path in ("/v2.1/track", "//v2.1/track")]

    def items(self, kind):
        """The `EventData`, `RemoteDependencyData` or `MetricData` received, each with its `operation` id."""
        return [
            {**envelope["data"]["baseData"], "operation": envelope.get("tags", {}).get("ai.operation.id")}
            for envelope in self.envelopes
            if envelope["data"]["baseType"] == kind
        ]

    def events(self, name):
        return [event for event in self.items("EventData") if event["name"] == f"conserje.{name}"]

    async def _track(self, request):
        if status := 503 if self.down else self.tokens.refusal(request, SCOPE):
            self.refused += 1
            return web.json_response({"itemsReceived": 0, "itemsAccepted": 0, "errors": []}, status=status)
        envelopes = await request.json()
        if not all(envelope["iKey"] == KEY and envelope["name"] and envelope["time"] for envelope in envelopes):
            raise web.HTTPBadRequest
        self.envelopes += envelopes
        return web.json_response({"itemsReceived": len(envelopes), "itemsAccepted": len(envelopes), "errors": []})
