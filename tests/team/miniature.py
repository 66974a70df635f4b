"""A team small enough to see whole: a shelf of texts, a ledger, and a post room whose effects are a list."""

from decimal import Decimal

from pydantic import BaseModel

from plugins.base import (
    Action,
    Briefing,
    Evidence,
    Figure,
    Finding,
    NotFound,
    Plugin,
    Prepared,
    Preview,
    Question,
    Receipt,
    Seen,
    Split,
    Stated,
    Tool,
)
from plugins.text.words import mentions, words

TEAM = """
fallback = "documents"
escalate_to = "operators"

[specialists.documents]
purpose = "Policies."
plugin = "documents"
reads = ["search"]
examples = ["What is the hotel limit?", "What does the travel policy say?", "Summarise the policy on meals"]
escalate_to = "hr"

[specialists.data]
purpose = "Figures."
plugin = "data"
reads = ["metric", "select"]
escalate_to = "finance"
examples = ["How much did Sales spend?", "Find the spend last quarter", "What was the budget?"]

[specialists.actions]
purpose = "Mail."
plugin = "office"
tools = ["read_mail", "send_mail"]
reads = ["read_mail"]
examples.read_mail = ["Read my inbox", "Any new messages in my inbox?"]
examples.send_mail = ["Mail my manager", "Send a mail to Ana", "Mail it to my boss", "Mail bob@example.com"]
"""
TEXTS = {
    "hotels.md": "Hotels are refunded up to 120 € a night. Minibar charges are not refunded.",
    "travel.md": "Each department may spend 40.000 € on travel per quarter. Trains are preferred.",
    "meals.md": "Meals are refunded up to 1.250,50 € a year, if claimed by 15 March.",
}


class Query(BaseModel):
    query: str


class Nil(BaseModel):
    pass


class Shelf(Plugin):
    def __init__(self, texts=TEXTS):
        self.texts, self.closed = dict(texts), set()
        self._tools = [Tool("search", "Search.", Query, self._search)]

    async def tools(self):
        return self._tools

    async def _search(self, arguments, job):
        asked = {word[:5] for word in words(arguments.query) if len(word) > 4}
        names = [name for name, text in self.texts.items() if asked & {word[:5] for word in words(text)}]
        names = [job.focus] if job.focus else names
        if job.each and len(names) > 1:
            return Split(parts=tuple(names))
        found = tuple(Evidence(kind="document", source=name, text=self.texts[name], ref=name) for name in names)
        return Seen(evidence=found) if found else NotFound()

    async def begin(self, job, call):
        found = await call("search", Query(query=job.goal))
        return Briefing() if isinstance(found, Seen) else found

    async def may_read(self, caller, evidence):
        return evidence.ref not in self.closed


class Ledger(Plugin):
    """`metric` gives a verified figure, and `select` the same figure as inferred."""

    def __init__(self, label="Spend"):
        self.jobs, self.label = [], label
        self._tools = [Tool(name, "A figure.", Query, self._reader(name)) for name in ("metric", "select")]

    async def tools(self):
        return self._tools

    def _reader(self, name):
        async def read(arguments, job):
            self.jobs.append(job)
            evidence = Evidence(kind="query", source="expenses", sql="SELECT 1", columns=("spend",), rows=(("31500",),))
            finding = Finding(
                statement=f"{self.label}: 31.500 €.",
                status="verified" if name == "metric" else "inferred",
                evidence=(evidence.id,),
                figures=(Figure(label="Spend", value=Decimal(31500), unit="EUR"),),
            )
            return Stated(findings=(finding,), evidence=(evidence,), state={"metric": arguments.query})

        return read


class Letter(BaseModel):
    to: str
    body: str


class SendMail(Action):
    name, description, arguments, exact = "send_mail", "Send a mail.", Letter, Letter
    guarded, editable = ("to",), ("to", "body")

    def __init__(self):
        self.sent, self.failure, self.found = [], None, None

    async def prepare(self, draft, job):
        if draft.to == "?":
            return Question(text="To whom?", state={"body": draft.body})
        body = "\n".join([job.state.get("body") or draft.body, *(finding.statement for finding in job.shared)])
        origins = {"to": "employee"} if any(mentions(said, draft.to) for said in job.words) else {}
        replaces = job.pending[-1].id if job.follows and job.pending else None
        return Prepared(Letter(to=draft.to, body=body), origins, replaces)

    def preview(self, arguments, caller, language):
        return Preview(title="Send", fields=(("To", arguments.to), ("Body", arguments.body)))

    async def execute(self, arguments, attempt):
        if self.failure:
            await self.failure(attempt)
        self.sent.append(arguments)
        return Receipt(reference=f"mail-{len(self.sent)}", summary=f"Sent to {arguments.to}.")

    async def reconcile(self, arguments, attempt):
        return await self.found(attempt) if self.found else None


class PostRoom(Plugin):
    def __init__(self, inbox="Lunch is at noon."):
        self.inbox, self.send = inbox, SendMail()
        self._tools = [Tool("read_mail", "Read the inbox.", Nil, self._read), self.send]

    async def tools(self):
        return self._tools

    async def _read(self, arguments, job):
        return Seen(evidence=(Evidence(kind="record", source="inbox", text=self.inbox),))
