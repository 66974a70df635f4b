"""Reports into one answer. Findings are forwarded and their citations numbered; nothing is reworded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from app.core import markdown
from app.core.contracts import MAX_PARTS, Plan, Report, Task
from app.core.failures import for_employee
from app.core.handles import handles_of
from app.core.results import Answer, Citation, Proposal, RunStatus, Statement
from app.core.roster import Roster
from app.core.turn import Turn
from app.core.views import Reason
from app.store.escalations import Referral
from app.team.answering import wording
from app.team.checking.sources import table_of
from plugins.base import Contradiction, Evidence, Finding, Handle, new_id

GOAL_LENGTH = 160
_ESCALATES: dict[str, Reason] = {"gave_up": "unverified", "limit": "limit"}
_SMALL_TALK = ("greeting", "thanks", "farewell")


@dataclass
class Composer:
    turn: Turn
    roster: Roster
    plan: Plan
    reports: Sequence[Report]
    waiting: Sequence[Task] = ()
    opening: Sequence[Finding] = ()
    """The writer's sentences, which come first."""
    general: str | None = None
    """A model's own help, which rests on no source."""
    referrals: list[Referral] = field(default_factory=list)
    _blocks: list[str] = field(default_factory=list)
    _statements: list[Statement] = field(default_factory=list)
    _citations: dict[tuple[object, ...], Citation] = field(default_factory=dict)
    _tabled: set[str] = field(default_factory=set)
    _heading: str | None = None

    def compose(self) -> Answer:
        self._reply()
        self._open()
        for report in self.reports:
            for finding in report.findings:
                self._finding(finding)
            for contradiction in report.contradictions:
                self._contradiction(contradiction)
        for report in self._asked:
            self._gap(report)
            self._remedies(report)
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
            proposals=self._cards,
            escalations=tuple(referral.id for referral in self.referrals),
            problems=tuple(dict.fromkeys(report.note for report in self._asked if report.ending == "failed")),
            usage=turn.budget.usage,
        )

    @property
    def handles(self) -> tuple[Handle, ...]:
        """What the answer shows, in its order."""
        reported = [finding for report in self.reports for finding in report.findings]
        return handles_of([*self._as_listed(self.opening), *self._as_listed(reported)], self.turn.board)

    @property
    def _cards(self) -> tuple[Proposal, ...]:
        """In the plan's order, whichever task ended first."""
        places = {report.task.id: place for place, report in enumerate(self.reports)}
        return tuple(sorted(self.turn.proposals.values(), key=lambda card: places.get(card.task_id, len(places))))

    def _as_listed(self, findings: Sequence[Finding]) -> list[Finding]:
        """Where a model gives each mail a sentence, one that sums them all up does not set their order."""
        counts = {f.id: len(handles_of([f], self.turn.board)) for f in findings if f.author == "model"}
        listed = list(counts.values()).count(1) > 1
        return sorted(findings, key=lambda finding: listed and counts.get(finding.id, 0) > 1)

    @property
    def _asked(self) -> list[Report]:
        return [report for report in self.reports if not report.task.optional]

    def _say(self, block: str) -> None:
        if block not in self._blocks:
            self._blocks.append(block)
            self._heading = None

    def _reply(self) -> None:
        language, plan = self.turn.language, self.plan
        if plan.topic:
            self._say(self.roster.sensitive[plan.topic].referral(language))
        if plan.said and plan.reply in _SMALL_TALK:
            self._say(markdown.lines(plan.said))
        elif plan.reply:
            configs = self.roster.specialists.values()
            offers = "\n".join(f"- {one.offers(language) if one.offers else one.purpose}" for one in configs)
            name = markdown.line(self.turn.caller.name.partition(" ")[0])
            self._say(wording.REPLIES[plan.reply](language, name=name, offers=offers))
        if plan.question:
            options = (f"{number}. {' '.join(label.split())}" for number, label in enumerate(plan.options, 1))
            self._say(markdown.lines("\n".join([plan.question, *options])))
        if self.general:
            self._blocks += [markdown.lines(self.general), wording.GENERAL(language)]

    def _open(self) -> None:
        board = self.turn.board
        authors = {board.entries[n - 1].author for n in board.numbers(finding.id for finding in self.opening)}
        if self.plan.recalls and not self.reports and "writer" not in authors:
            self._say((wording.AS_BEFORE if self.opening else wording.NOT_FOUND)(self.turn.language))
        for finding in self.opening:
            self._finding(finding, opening=True)
        for report in self.reports:
            if report.ending == "unmet":
                for finding in report.findings:
                    self._finding(finding)
                self._say(wording.UNMET(self.turn.language, goal=markdown.line(report.task.goal, GOAL_LENGTH)))

    def _finding(self, finding: Finding, *, opening: bool = False) -> None:
        language = self.turn.language
        numbers = tuple(self._cite(evidence_id, finding.quotes.get(evidence_id)) for evidence_id in finding.evidence)
        # The writer's sentences leave a table to the findings below them.
        tabular = None if finding.table or finding.derived_from else self._tabular(finding)
        statement = Statement(
            statement=_caption(finding, tabular) if tabular else finding.statement,
            status=finding.status,
            citations=numbers,
            table=finding.table or (table_of(tabular) if tabular else None),
            entry=next(iter(self.turn.board.numbers([finding.id])), None),
            working=finding.working,
        )
        said = [(each.statement, each.citations, each.table) for each in self._statements]
        if (statement.statement, numbers, statement.table) in said:
            return
        self._statements.append(statement)
        marks = "".join(f"[{number}]" for number in numbers)
        if finding.status == "unknown":
            what = markdown.line(finding.statement)
            self._say(what if opening and finding.author == "code" else wording.UNKNOWN(language, what=what))
            return
        if finding.status == "inferred":
            marks += " " + wording.INFERRED(language)
        if finding.author == "quote":
            self._quote(finding.evidence[0], statement.statement, marks)
        else:
            self._say(f"{markdown.lines(finding.statement)} {marks}")
        if statement.table:
            self._blocks.append(markdown.table(statement.table))
        if tabular and tabular.truncated:
            self._blocks.append(wording.SOME_ROWS(language, count=len(tabular.rows)))

    def _tabular(self, finding: Finding) -> Evidence | None:
        """A document's table that it cites, the first time that one is cited."""
        for evidence in map(self.turn.board.evidence, finding.evidence):
            if evidence.kind == "document" and table_of(evidence) and evidence.id not in self._tabled:
                self._tabled.add(evidence.id)
                return evidence
        return None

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
        quote = evidence.text if evidence.approved else quote or evidence.quote
        key = (evidence.kind, evidence.source, evidence.page, evidence.sql, quote)
        if key not in self._citations:
            common = {"kind", "source", "page", "section", "dated", "ocr", "approved", "url", "ref"}
            query = {"sql", "columns", "rows", "truncated", "caption"} if evidence.kind == "query" else set()
            fields = {name: getattr(evidence, name) for name in common | query}
            self._citations[key] = Citation(n=len(self._citations) + 1, quote=None if query else quote, **fields)
        return self._citations[key].n

    def _gap(self, report: Report) -> None:
        language, goal = self.turn.language, markdown.line(report.task.focus or report.task.goal, GOAL_LENGTH)
        alone = len(self._asked) == 1 and not self._statements
        match report.ending:
            case "nothing" | "denied" if report.note:
                self._say(markdown.lines(report.note))
            case "nothing" | "declined" | "denied" | "split":
                self._say(wording.NOT_FOUND(language) if alone else wording.PART_NOT_FOUND(language, goal=goal))
            case "skipped" if report.task.condition and report.note:
                self._say(wording.UNDECIDED(language, goal=goal, reason=markdown.line(report.note)))
            case "skipped":
                self._say(wording.SKIPPED(language, goal=goal))
            case "failed":
                causes = (for_employee(error)[language] for error in self.turn.errors if str(error) == report.note)
                self._say(wording.FAILED(language, goal=goal, cause=markdown.line(next(causes, report.note))))
            case "filtered":
                self._say(self.roster.referral(language))
            case "limit":
                self._say(wording.STOPPED(language, goal=goal, limit=wording.LIMITS[report.note](language)))
            case "gave_up":
                self._say(wording.GAVE_UP(language, goal=goal))

    def _remedies(self, report: Report) -> None:
        """What was left out, what may help, and who is told."""
        language = self.turn.language
        if report.sources:
            self._show((wording.CLOSEST if report.ending == "nothing" else wording.SOURCES)(language), report.sources)
        for words in _left_out(report):
            self._say(wording.UNSUPPORTED(language, words=markdown.line(words, GOAL_LENGTH)))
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
            self._say(wording.WHO_TO_ASK(language, contact=self.roster.contact(language)))
        for referral in self.referrals:
            self._say(wording.ESCALATED(language, group=markdown.line(referral.group)))
        if cards := self._cards:
            self._blocks += [wording.PROPOSED(language), *(markdown.preview(card.preview) for card in cards)]
        for task in self.waiting:
            self._say(wording.AFTERWARDS(language, goal=markdown.line(task.goal, GOAL_LENGTH)))
        for report in self._asked:
            for question in report.open_questions:
                self._say(markdown.lines(question))

    def _status(self) -> RunStatus:
        endings = {report.ending for report in self._asked} | ({"declined"} if self.plan.uncovered else set())
        missing = any(said.status == "unknown" for said in self._statements) or any(map(_left_out, self._asked))
        if self.turn.proposals:
            return "needs_approval"
        if "question" in endings or self.plan.question or self.plan.reply == "vague":
            return "needs_input"
        if "gave_up" in endings:
            return "escalated"
        if not endings and (self.plan.reply in ("outside", "gone") or (self.plan.recalls and not self.opening)):
            return "not_found"
        if endings <= {"done", "unmet"} or endings == {"filtered"}:
            return "partial" if missing else "answered"
        return "partial" if self.general or endings & {"done", "unmet", "limit", "failed"} else "not_found"


def _left_out(report: Report) -> tuple[str, ...]:
    """A card carries its own warning, and a question comes before any result."""
    return report.unsupported if report.ending == "done" and not report.proposals else ()


def _caption(finding: Finding, evidence: Evidence) -> str:
    """A quote that spells out several of a table's rows gives way to the table."""
    lines = finding.statement.splitlines()
    grid = [evidence.columns, *evidence.rows]
    rows = [line for line in lines if any(all(str(cell or "") in line for cell in row) for row in grid)]
    if finding.author != "quote" or len(rows) < min(3, len(grid)):
        return finding.statement
    prose = [line for line in lines if line not in rows and line.strip("|-: ")]
    return "\n".join(prose) or evidence.section or evidence.source
