"""The team file's shape. `teamfile.py` reads and checks one."""

from pathlib import Path
from typing import Annotated

from pydantic import PositiveFloat, PositiveInt, StringConstraints

from plugins.base import Autonomy, Label, Record, State
from plugins.escalations.groups import Group
from plugins.mcp import Server
from plugins.text.phrases import Phrase

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
ANY_TOOL = "*"


class Limits(Record):
    """For one request, however many agents and teams work on it."""

    tasks: PositiveInt = 12
    steps: PositiveInt = 30
    repeats: PositiveInt = 2
    """How often the same task, or the same call within a task, may run."""
    model_calls: PositiveInt = 16
    tokens: PositiveInt = 80_000
    seconds: PositiveFloat = 300
    cost: PositiveFloat | None = None
    review_rounds: PositiveInt = 2


class Consult(Record):
    """A question put to another specialist before certain writes, such as what the policy says."""

    specialist: Name
    before: tuple[str, ...]
    goal: Label | None = None


class SpecialistConfig(Record):
    """One `[specialists.NAME]` table."""

    purpose: str
    plugin: str | None = None
    """A built-in one, or a company's own as `module:Class`."""
    timeout: PositiveFloat = 20
    """The seconds that one call of a company's own plugin may take."""
    mcp: Server | None = None
    team: "Roster | None" = None
    documents: Path | None = None
    instructions: str = ""
    small_instructions: str | None = None
    examples: dict[str, tuple[str, ...]] = {}
    """Requests by the tool that serves them, or under `ANY_TOOL`."""
    offers: Label | None = None
    """How the team describes this specialist to an employee; by default, its purpose."""
    tools: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    read_only: bool = False
    autonomy: Autonomy = "medium"
    sequence: tuple[str, ...] = ()
    consult: Consult | None = None
    escalate_to: str | None = None
    folder: Path
    """Where its team file lies."""

    @property
    def has_own_plugin(self) -> bool:
        return ":" in (self.plugin or "")

    @property
    def searches_company_documents(self) -> bool:
        return self.plugin == "documents" and self.documents is None

    @property
    def writes(self) -> tuple[str, ...]:
        if self.team:
            inner = (tool for config in self.team.specialists.values() for tool in config.writes)
            return () if self.read_only else tuple(dict.fromkeys(inner))
        return tuple(tool for tool in self.tools if tool not in self.reads)


class Stage(Record):
    id: Name
    specialist: Name
    goal: Label | None = None
    """By default, the employee's request."""
    needs: tuple[Name, ...] = ()
    writes: tuple[str, ...] = ()
    call: tuple[str, State] | None = None
    """One of its writes with a ready draft, so that no model is needed."""
    after_approval: bool = False
    each: bool = False
    review: str | None = None


class Workflow(Record):
    purpose: str
    examples: tuple[str, ...] = ()
    tasks: tuple[Stage, ...]
    conclude: bool = False


class Topic(Record):
    """A matter for a person. The employee gets the referral word for word."""

    referral: Label
    terms: tuple[str, ...] = ()
    """Beginnings of words or phrases that always raise the topic."""
    examples: tuple[str, ...] = ()
    filtered: tuple[str, ...] = ()
    """Categories of the provider's content filter that raise the topic. One with the topic's own name always does."""
    lookup: Label | None = None
    """A question for the fallback specialist, to find what the employee is entitled to."""


class Roster(Record):
    specialists: dict[Name, SpecialistConfig]
    fallback: Name | None = None
    """Who is tried when another specialist has nothing, or does not know whose task it is."""
    escalate_to: str = "operators"
    contact: Label = Phrase(en="your manager or HR", es="tu responsable o Recursos Humanos")
    referral: Label = Phrase(
        en="I can't help with this here. Please talk to your manager or HR; in an emergency, call the local emergency "
        "number.",
        es="No puedo ayudarte con esto por aquí. Habla con tu responsable o con Recursos Humanos; si es una urgencia, "
        "llama al número de emergencias.",
    )
    """For a request that the model's provider filtered."""
    general_help: bool = True
    """Whether a strong model may reword, translate and explain from its own knowledge."""
    limits: Limits = Limits()
    workflows: dict[Name, Workflow] = {}
    sensitive: dict[Name, Topic] = {}
    groups: dict[str, Group] = {}
    """Who can be asked for help, by the name that the group has in employees' records."""

    @property
    def escalator(self) -> str | None:
        """The specialist that passes requests to them."""
        return next((name for name, config in self.specialists.items() if config.plugin == "escalations"), None)

    def configs(self) -> dict[str, SpecialistConfig]:
        """Every specialist by its full name, which in a mounted team is `seat.name`."""
        configs: dict[str, SpecialistConfig] = {}
        for name, config in self.specialists.items():
            if config.team:
                configs |= {f"{name}.{other}": its for other, its in config.team.configs().items()}
            else:
                configs[name] = config
        return configs

    def without(self, name: str) -> "Roster":
        """The team less one specialist, and less whatever relied on it."""
        kept = {
            other: config.model_copy(update={"consult": None})
            if config.consult and config.consult.specialist == name
            else config
            for other, config in self.specialists.items()
            if other != name
        }
        workflows = {k: w for k, w in self.workflows.items() if all(task.specialist != name for task in w.tasks)}
        fallback = None if self.fallback == name else self.fallback
        return self.model_copy(update={"specialists": kept, "workflows": workflows, "fallback": fallback})
