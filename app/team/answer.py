"""Reports into one answer. Findings are forwarded and their citations numbered; nothing is reworded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.results import Answer, Citation, RunStatus, Statement
from app.store.escalations import Reason, Referral
from app.team import markdown, wording
from app.team.contracts import Plan, Report, Task
from app.team.roster import Roster
from app.team.schedule import MAX_PARTS
from app.team.turn import Turn
from plugins.base import Contradiction, Finding, new_id

GOAL_LENGTH = 160
_ESCALATES: dict[str, Reason] = {"gave_up": "unverified", "limit": "limit"}


@dataclass
class Composer:
    turn: Turn
    roster: Roster
    plan: Plan
    reports: Sequence[Report]
    waiting: Sequence[Task] = ()
    referrals: list[Referral] = field(default_factory=list)
    _blocks: list[str] = field(default_factory=list)
    _statements: list[Statement] = field(default_factory=list)
    _citations: dict[tuple[object, ...], Citation] = field(default_factory=dict)
    _heading: str | None = None

    def compose(self) -> Answer:
        self._opening()
        for report in self.reports:
            for finding in report.findings:
                self._finding(finding)
            for contradiction in report.contradictions:
                self._contradiction(contradiction)
        for report in self._asked:
            self._gap(report)
        self._closing()
        turn = self.turn
        return Answer(
            run_id=turn.run_id,
            conversation_id=turn.conversation_id,
            status=self._status(),
            answer="\n\n".join(self._blocks),
            language=turn.language,
            specialists=tuple(
                dict.fromkeys(e.author.partition(".")[0] for e in turn.board.entries if e.type == "task")
            ),
            findings=tuple(self._statements),
            citations=tuple(self._citations.values()),
            proposals=tuple(turn.proposals.values()),
            escalations=tuple(referral.id for referral in self.referrals),
            usage=turn.budget.usage,
        )

    @property
    def _asked(self) -> list[Report]:
        return [report for report in self.reports if not report.task.optional]

    def _say(self, block: str) -> None:
        if block not in self._blocks:
            self._blocks.append(block)
            self._heading = None

    def _opening(self) -> None:
        language, plan = self.turn.language, self.plan
        if plan.topic:
            self._say(self.roster.sensitive[plan.topic].referral[language])
        if plan.reply:
            posts = self.roster.specialists.values()
            offers = "\n".join(f"- {post.offers[language] if post.offers else post.purpose}" for post in posts)
            name = markdown.line(self.turn.caller.name.partition(" ")[0])
            self._say(wording.REPLIES[plan.reply](language, name=name, offers=offers))
        if plan.question:
            self._say(markdown.lines(plan.question))

    def _finding(self, finding: Finding) -> None:
        numbers = tuple(self._cite(evidence_id, finding.quotes.get(evidence_id)) for evidence_id in finding.evidence)
        entry = next(iter(self.turn.board.numbers([finding.id])), None)
        statement = Statement(
            statement=finding.statement, status=finding.status, citations=numbers, table=finding.table, entry=entry
        )
        if any((said.statement, said.citations) == (statement.statement, numbers) for said in self._statements):
            return
        self._statements.append(statement)
        marks = "".join(f"[{number}]" for number in numbers)
        if finding.status == "unknown":
            self._say(wording.UNKNOWN(self.turn.language, what=markdown.line(finding.statement)))
            return
        if finding.status == "inferred":
            marks += " " + wording.INFERRED(self.turn.language)
        if finding.author == "quote":
            self._quote(finding.evidence[0], finding.statement, marks)
        else:
            self._say(f"{markdown.lines(finding.statement)} {marks}")
        if finding.table:
            self._blocks.append(markdown.table(finding.table))

    def _quote(self, evidence_id: str, text: str, marks: str, *, dated: bool = False) -> None:
        evidence = self.turn.board.evidence(evidence_id)
        heading = f"**{markdown.line(evidence.source)}**"
        if dated:
            heading += f" ({evidence.dated or wording.UNDATED(self.turn.language)})"
        self._blocks += [heading] if heading != self._heading else []
        self._blocks.append(markdown.quote(text, marks))
        self._heading = heading

    def _show(self, lead: str, evidence_ids: Sequence[str], *, dated: bool = False) -> None:
        self._blocks.append(lead)
        self._heading = None
        for evidence_id in evidence_ids:
            self._quote(
                evidence_id, self.turn.board.evidence(evidence_id).quote, f"[{self._cite(evidence_id)}]", dated=dated
            )

    def _contradiction(self, contradiction: Contradiction) -> None:
        if all(evidence_id in self.turn.board.retrieved for evidence_id in contradiction.evidence):
            self._show(wording.DISAGREE(self.turn.language), contradiction.evidence, dated=True)

    def _cite(self, evidence_id: str, quote: str | None = None) -> int:
        evidence = self.turn.board.evidence(evidence_id)
        quote = quote or evidence.quote
        key = (evidence.kind, evidence.source, evidence.page, evidence.sql, quote)
        if key not in self._citations:
            common = {"kind", "source", "page", "section", "dated", "ref"}
            query = {"sql", "columns", "rows", "truncated"} if evidence.kind == "query" else set()
            fields = {name: getattr(evidence, name) for name in common | query}
            self._citations[key] = Citation(n=len(self._citations) + 1, quote=None if query else quote, **fields)
        return self._citations[key].n

    def _gap(self, report: Report) -> None:
        language, goal = self.turn.language, markdown.line(report.task.focus or report.task.goal, GOAL_LENGTH)
        alone = len(self._asked) == 1 and not self._statements
        match report.ending:
            case "nothing" | "withdrawn" | "denied" if report.note:
                self._say(markdown.lines(report.note))
            case "nothing" | "declined" | "denied" | "split":
                self._say(wording.NOT_FOUND(language) if alone else wording.PART_NOT_FOUND(language, goal=goal))
            case "skipped":
                self._say(wording.SKIPPED(language, goal=goal))
            case "failed":
                self._say(wording.FAILED(language, goal=goal, cause=markdown.line(report.note)))
            case "filtered":
                self._say(self.roster.referral[language])
            case "limit":
                self._say(wording.STOPPED(language, goal=goal, limit=wording.LIMITS[report.note](language)))
            case "gave_up":
                self._say(wording.GAVE_UP(language, goal=goal))
        if report.sources:
            self._show(wording.SOURCES(language), report.sources)
        if reason := _ESCALATES.get(report.ending):
            self._refer(report.escalate_to or self.roster.escalate_to, reason)

    def _refer(self, group: str, reason: Reason) -> None:
        turn = self.turn
        if not self.plan.topic and all((made.group, made.reason) != (group, reason) for made in self.referrals):
            shared = {"question": turn.text}
            self.referrals.append(
                Referral(
                    id=new_id(), run_id=turn.run_id, user_id=turn.caller.id, group=group, reason=reason, shared=shared
                )
            )

    def _closing(self) -> None:
        turn, language = self.turn, self.turn.language
        for entry in turn.board.entries:
            parts = entry.payload.get("parts") if entry.type == "report" and entry.payload else None
            if isinstance(parts, list) and parts[MAX_PARTS:]:
                self._say(wording.MORE_PARTS(language, parts=markdown.line(", ".join(map(str, parts[MAX_PARTS:])))))
        for part in self.plan.uncovered:
            self._say(wording.UNCOVERED(language, goal=markdown.line(part, GOAL_LENGTH)))
        if self.plan.uncovered or any(report.ending in ("nothing", "declined", "denied") for report in self._asked):
            self._say(wording.WHO_TO_ASK(language, contact=self.roster.contact[language]))
        for referral in self.referrals:
            self._say(wording.ESCALATED(language, group=markdown.line(referral.group)))
        if turn.proposals:
            self._blocks += [
                wording.PROPOSED(language),
                *(markdown.preview(p.preview) for p in turn.proposals.values()),
            ]
        for task in self.waiting:
            self._say(wording.AFTERWARDS(language, goal=markdown.line(task.goal, GOAL_LENGTH)))
        for report in self._asked:
            for question in report.open_questions:
                self._say(markdown.lines(question))

    def _status(self) -> RunStatus:
        endings = {report.ending for report in self._asked} | ({"declined"} if self.plan.uncovered else set())
        unknown = any(statement.status == "unknown" for statement in self._statements)
        if self.turn.proposals:
            return "needs_approval"
        if "question" in endings or self.plan.question or self.plan.reply == "vague":
            return "needs_input"
        if "gave_up" in endings:
            return "escalated"
        if endings <= {"done", "withdrawn"} or endings == {"filtered"}:
            return "partial" if unknown else "answered"
        return "partial" if endings & {"done", "limit", "failed"} else "not_found"
