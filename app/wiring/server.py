"""One replica: the façade, the queue, sign-in, and the work that goes on in the background."""

import asyncio
import gc
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module

from app import telemetry
from app.assistant import Assistant
from app.core.failures import explain
from app.core.results import Proposal
from app.curation.answers import ApprovedAnswers
from app.curation.gaps import Gaps
from app.curation.screening import Subjects
from app.identity.access import Access
from app.identity.credentials import AnyCredentials
from app.identity.identities import Identities
from app.jobs import Jobs, tables
from app.jobs.allowance import Allowance
from app.jobs.ledger import Ledger
from app.jobs.uploads import Uploads
from app.jobs.worker import Duty, Worker
from app.settings import Settings
from app.store.links import Links, install
from app.store.proposals import Proposals
from app.store.vectors import ExampleVectors
from app.wiring import documents, footprint, office, sign_in, sources
from app.wiring.installation import Installation
from app.wiring.operations import Operations
from app.wiring.resources import Resources
from plugins.base import silent
from plugins.base.errors import ConserjeError
from plugins.base.postgres import Pool, open_pool
from plugins.documents.library import Library
from plugins.documents.sync.manager import Sources
from plugins.office.office import Office

log = logging.getLogger("conserje")

# With sign-in, and on a laptop.
REQUESTS_PER_MINUTE, LOCAL_REQUESTS_PER_MINUTE = 120, 6000
USER_DAILY_TOKENS = 1_000_000
WORKERS, EMBEDDED_WORKERS = 32, 2
"""The embedded model serves one call at a time, and a run that waits for it uses up its seconds."""
INTAKE_CONNECTIONS = 5
SAMPLE_OPERATOR, SAMPLE_AUDITOR = "hr@example.com", "finance@example.com"
SWEEP_SECONDS = 60
PURGE_SECONDS = 3600
GIVE_WAY_SECONDS, LOOK_SECONDS = 10, 0.25
"""Ingest waits this long at most for each batch, or a server that is never idle would never finish it."""


@dataclass
class Server:
    installation: Installation
    jobs: Jobs
    worker: Worker
    identities: Identities
    credentials: AnyCredentials
    sign_in: sign_in.SignIn | None
    warming: str | None = None
    """What is being loaded, until everything is."""
    started: float = field(default_factory=time.monotonic)
    uploading: asyncio.Lock = field(default_factory=asyncio.Lock)
    """An upload is held in memory whole, so they take turns."""
    _library: Library | None = None
    _sources: Sources | None = None
    _answers: ApprovedAnswers | None = None
    _office: Office | None = None
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def resources(self) -> Resources:
        return self.installation.resources

    @property
    def settings(self) -> Settings:
        return self.resources.settings

    @property
    def assistant(self) -> Assistant:
        return self.installation.assistant

    @property
    def operations(self) -> Operations:
        return Operations(self.installation)

    async def proposal(self, user_id: str, proposal_id: str) -> Proposal:
        """Read on the connections that are kept for intake, so that a click never waits behind the runs."""
        return await Proposals(self.jobs.intake.pool).get(user_id, proposal_id)

    async def library(self) -> Library:
        async with self._lock:
            self._library = self._library or await documents.library(self.resources)
        return self._library

    @cached_property
    def uploads(self) -> Uploads:
        return Uploads(self.resources.pool, self._background_library)

    async def _background_library(self) -> Library:
        return documents.giving_way(await self.library(), self._give_way)

    async def _give_way(self) -> None:
        """To questions that wait for a worker and, where the models share this processor, to those being answered."""
        states = ["queued", "running"] if self.resources.ranker else ["queued"]
        deadline = time.monotonic() + GIVE_WAY_SECONDS
        while time.monotonic() < deadline and await self.jobs.ledger.any_in(states):  # noqa: ASYNC110
            await asyncio.sleep(LOOK_SECONDS)

    @cached_property
    def gaps(self) -> Gaps:
        pool, embedder = self.resources.pool, self.resources.embedder
        subjects = Subjects(self.installation.plugins.roster, ExampleVectors(pool, embedder, silent))
        return Gaps(pool, embedder, subjects, self.settings.gap_similarity)

    async def answers(self) -> ApprovedAnswers:
        library, resources = await self.library(), self.resources
        self._answers = self._answers or ApprovedAnswers(
            resources.pool, library, self.gaps, self.identities.last_known, resources.clock
        )
        return self._answers

    async def sources(self) -> Sources:
        self._sources = self._sources or sources.sources(self.resources, await self._background_library())
        return self._sources

    async def sync_sources(self) -> None:
        if failed := (await (await self.sources()).sync_due()).failed:
            log.warning("Not synced: %d. The first is %s: %s", len(failed), failed[0].source, failed[0].reason)

    async def libraries(self) -> AsyncIterator[Library]:
        """The company's, and then those of specialists that have a folder of their own."""
        from plugins.documents.plugin import Documents

        yield await self.library()
        plugins = self.installation.plugins
        for name, config in plugins.roster.configs().items():
            if config.documents and isinstance(plugin := await plugins.of(name), Documents):
                yield plugin.library

    async def office(self) -> Office:
        async with self._lock:
            self._office = self._office or await office.office(self.resources)
        return self._office

    def every(self, seconds: float, name: str, work: Callable[[], Awaitable[object]]) -> None:
        """Add a periodic duty, before `working`. It never runs on two replicas at once."""
        self.worker.duties.append(Duty(seconds, name, work))

    def drain(self) -> None:
        self.worker.drain(self.settings.drain_seconds)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        work, ingest = asyncio.create_task(self.worker.run()), asyncio.create_task(self.uploads.work())
        try:
            yield
        finally:
            self.drain()
            ingest.cancel()
            await asyncio.wait([ingest])
            await work

    async def sweep(self) -> None:
        """Expire lapsed proposals and settle stuck ones. Without their Entra groups, owners would lose good cards."""
        approvals = self.assistant.approvals
        for user_id in await approvals.proposals.unsettled_users(self.resources.clock()):
            try:
                await approvals.open(await self.identities.last_known(user_id))
            except ConserjeError as error:
                log.warning("The proposals of %s were not settled: %s", user_id, error)

    def load(self) -> None:
        """Import what the first turn would. That stops the event loop for seconds, so it comes before serving."""
        footprint.hold_steady(self.settings)
        self.assistant.runner()
        import_module("openai.resources")

    async def warm(self) -> None:
        """Build now what the first questions would. Whatever fails here is tried again when it is needed."""
        parts: dict[str, Callable[[], Awaitable[object]]] = {
            name: partial(self._connect, name) for name in self.installation.plugins.roster.configs()
        }
        for name, prepare in (parts | {"supervisor": self.assistant.warm}).items():
            self.warming = name
            try:
                await prepare()
            except Exception as error:
                log.warning("The agent %s is not ready: %s", name, explain(error))
        self.warming = None
        gc.freeze()  # a full collection over the SDKs' objects would stall every request

    async def _connect(self, specialist: str) -> None:
        if plugin := await self.installation.plugins.of(specialist):
            await plugin.tools()


async def build(installation: Installation) -> Server:
    resources = installation.resources
    installation.plugins.load_own()
    await install(resources.pool)
    await tables.install(resources.pool)
    identities = Identities(await installation.people(), Links(resources.pool), _access(resources.settings))
    signing_in = sign_in.build(resources, identities) if resources.settings.entra else None
    credentials = AnyCredentials(list(signing_in.sources) if signing_in else [])
    if signing_in:
        identities, resources.credentials = signing_in.identities, credentials
    ledgers = Ledger(resources.pool), Ledger(await _intake(resources))
    jobs = Jobs(installation.assistant, *ledgers, _allowance(resources), resources.settings.max_queued)
    server = Server(installation, jobs, Worker(jobs, _workers(resources.settings)), identities, credentials, signing_in)
    _schedule(server)
    return server


async def _intake(resources: Resources) -> Pool:
    url, password = resources.database_url, resources.database_password
    pool = await open_pool(url, setting="CONSERJE_DATABASE_URL", size=INTAKE_CONNECTIONS, password=password)
    resources.stack.push_async_callback(pool.close)
    return pool


def _schedule(server: Server) -> None:
    server.every(SWEEP_SECONDS, "proposals", server.sweep)
    server.every(SWEEP_SECONDS, "jobs", server.jobs.ledger.tidy)
    server.every(SWEEP_SECONDS, "backlog", partial(_report_backlog, server.jobs.ledger))
    server.every(PURGE_SECONDS, "counts", server.jobs.allowance.tidy)
    server.every(PURGE_SECONDS, "uploads", server.uploads.tidy)
    server.every(SWEEP_SECONDS, "gaps", server.gaps.catch_up)
    if server.sign_in:
        server.every(SWEEP_SECONDS, "sources", server.sync_sources)
        server.every(SWEEP_SECONDS, "tokens", server.sign_in.sessions.vault.tidy)
    if server.settings.retention_days:
        server.every(PURGE_SECONDS, "retention", server.operations.purge)


async def _report_backlog(ledger: Ledger) -> None:
    jobs, seconds = await ledger.backlog()
    telemetry.event("backlog", jobs=jobs, seconds=seconds)


def _access(settings: Settings) -> Access:
    sample = settings.sample and not settings.entra
    operators = settings.operators or ((SAMPLE_OPERATOR,) if sample else ())
    auditors = settings.auditors or ((SAMPLE_AUDITOR,) if sample else ())
    return Access(settings.groups, {"operator": operators, "auditor": auditors}, settings.pilot)


def _allowance(resources: Resources) -> Allowance:
    settings = resources.settings
    return Allowance(
        resources.pool,
        settings.requests_per_minute or (REQUESTS_PER_MINUTE if settings.entra else LOCAL_REQUESTS_PER_MINUTE),
        settings.user_daily_tokens or (USER_DAILY_TOKENS if settings.entra else None),
        settings.daily_tokens,
    )


def _workers(settings: Settings) -> int:
    return settings.workers or (WORKERS if settings.foundry_endpoint or settings.model_url else EMBEDDED_WORKERS)
