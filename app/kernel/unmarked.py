"""A tool that the team file does not mark as a read is a write, whatever its plugin thinks."""

from pydantic import BaseModel

from plugins.base import Action, Attempt, Caller, Job, Prepared, Preview, Receipt, Seen, Stated, Tool
from plugins.base.errors import Refused
from plugins.text.phrases import Language


class Unmarked(Action[BaseModel, BaseModel]):
    def __init__(self, tool: Tool[BaseModel]) -> None:
        self.name, self.description, self._run = tool.name, tool.description, tool.run
        self.arguments = self.exact = tool.arguments

    async def prepare(self, draft: BaseModel, job: Job) -> Prepared[BaseModel]:
        return Prepared(draft, {})

    def preview(self, arguments: BaseModel, caller: Caller, language: Language) -> Preview:
        fields = tuple((name, str(value)) for name, value in arguments.model_dump(mode="json").items())
        return Preview(title=self.name, fields=fields)

    async def execute(self, arguments: BaseModel, attempt: Attempt) -> Receipt:
        job = Job(caller=attempt.caller, goal="", words=(), language=attempt.language, now=attempt.now)
        match await self._run(arguments, job):
            case Stated(findings=findings):
                return Receipt(reference=attempt.key, summary=" ".join(finding.statement for finding in findings))
            case Seen(evidence=evidence):
                return Receipt(reference=attempt.key, summary=" ".join(f"“{item.quote}”" for item in evidence))
            case _:
                raise Refused(f"{self.name} found nothing to do. Ask again in other words.")
