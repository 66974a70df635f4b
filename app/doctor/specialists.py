"""What each specialist depends on: the index, the company database, and MCP servers."""

from functools import partial

from app.doctor import sources
from app.doctor.checks import Problem, Trial, missing_role
from app.settings import Settings
from app.wiring import data, documents
from app.wiring.installation import Installation
from app.wiring.resources import Resources
from plugins.base import Caller
from plugins.base.errors import ConserjeError, Misconfigured
from plugins.documents.index import Query

_NO_SUCH_KEY = "doctor"


def trials(installation: Installation) -> dict[str, Trial]:
    resources = installation.resources
    found: dict[str, Trial] = {"team": partial(_team, installation)}
    try:
        configs = installation.plugins.roster.configs()
    except ConserjeError:
        return found
    plugins = {config.plugin for config in configs.values()}
    if "documents" in plugins:
        found["documents"] = partial(_documents, resources)
    if "documents" in plugins and resources.settings.entra:
        found["SharePoint"] = partial(sources.check, resources)
    if resources.settings.search_endpoint:
        found["AI Search"] = partial(_search, resources)
    if "data" in plugins:
        found["company database"] = partial(_data, resources)
    servers = (name for name, config in configs.items() if config.mcp or config.plugin == "leave")
    return found | {f"{name}'s server": partial(_server, installation, name) for name in servers}


async def _team(installation: Installation) -> str:
    installation.plugins.load_own()
    return f"Specialists: {', '.join(installation.plugins.roster.configs())}."


async def _server(installation: Installation, name: str) -> str:
    plugin, config = await installation.plugins.of(name), installation.plugins.roster.configs()[name]
    offered = {tool.name for tool in await plugin.tools()} if plugin else set()
    if missing := [tool for tool in config.tools if tool not in offered]:
        raise Problem(f"It has no tool {missing[0]!r}.", "Correct the team file, or upgrade the server.")
    return f"It offers {len(offered)} tools."


async def _documents(resources: Resources) -> str:
    shelf = (await documents.library(resources)).shelf
    count, stale = len(await shelf.catalog.under("")), len(await shelf.catalog.stale(shelf.recipe))
    if stale:
        fix = "Run `conserje documents reindex`."
        raise Problem(f"From another embedding model or index: {stale} of {count}.", fix, "warning")
    if not count and not resources.settings.sample:
        raise Problem("There are none.", "Load them with `conserje ingest`, or as docs/deploy.md shows.", "warning")
    return f"Loaded: {count:,}." if count else "The sample's are loaded on first use."


async def _search(resources: Resources) -> str:
    """Reading the definition and deleting a key that does not exist try both roles, and change nothing."""
    from azure.core.credentials import AzureKeyCredential
    from azure.core.exceptions import AzureError, ResourceNotFoundError
    from azure.search.documents.indexes.aio import SearchIndexClient

    settings, role = resources.settings, "Search Service Contributor"
    credential = AzureKeyCredential(settings.search_key) if settings.search_key else resources.azure_credential
    if credential is None:
        raise Misconfigured("It needs a credential. Set CONSERJE_AZURE_IDENTITY or CONSERJE_SEARCH_KEY.")
    try:
        async with SearchIndexClient(str(settings.search_endpoint), credential, retry_total=1) as service:
            await service.get_index(settings.search_index)
            role = "Search Index Data Contributor"
            async with service.get_search_client(settings.search_index, retry_total=1) as index:
                await index.delete_documents([{"id": _NO_SUCH_KEY}])
    except ResourceNotFoundError:
        return f"It answers. The index {settings.search_index} is made with the first document."
    except AzureError as error:
        raise _search_problem(settings, getattr(error, "status_code", None), role) from error
    return f"The index {settings.search_index} can be read and written.{await _query(resources)}"


async def _query(resources: Resources) -> str:
    """The search that a question makes, for the name of a stored document and as one of its readers."""
    shelf = (await documents.library(resources)).shelf
    stored = (one for one in await shelf.catalog.under("") if one.recipe == shelf.recipe and one.readers)
    if (document := next(stored, None)) is None:
        return ""
    try:
        [vector] = await shelf.embedder.embed([document.source])
    except ConserjeError:  # the embedding model's own check says why
        return ""
    found = await shelf.index.candidates(Query(shelf.audience(document.readers), document.source, {}, {}, vector))
    if not found:
        raise Problem("A query finds none of the stored passages.", "Run `conserje documents reindex`.")
    if resources.settings.search_semantic and all(verdict is None for verdict in found.values()):
        fix = "If that lasts, raise SEARCH_SKU or add a replica: Basic ranks two queries at once."
        raise Problem("A query came back without the semantic ranker's scores.", fix, "warning")
    return " A query finds passages."


def _search_problem(settings: Settings, status: int | None, role: str) -> Problem:
    if status in (401, 403):
        fix = "Use an admin key in CONSERJE_SEARCH_KEY." if settings.search_key else missing_role(role, "the service")
        return Problem(f"It refused access (HTTP {status}).", fix)
    trouble = f"It failed (HTTP {status})." if status else "It cannot be reached."
    return Problem(trouble, "Check CONSERJE_SEARCH_ENDPOINT and the service's health.")


async def _data(resources: Resources) -> str:
    from plugins.data.metrics.compiler import check_catalog

    company = await data.database(resources)
    # Only names and plans are asked for, so this caller reads no row.
    groups = frozenset(group for table in company.catalog.tables.values() for group in table.groups)
    anyone = Caller(id="doctor", email="doctor@invalid", name="Doctor", groups=groups)
    if not (tables := await company.tables(anyone)):
        fix = "Set CONSERJE_DATA_SHARED, or have an administrator run the output of `conserje data views`."
        raise Problem("It answers, but no table may be read.", fix)
    if unread := [name for name, t in company.catalog.tables.items() if t.restricted and name not in tables]:
        fix = "Have an administrator run the output of `conserje data views`."
        raise Problem(f"The catalog's table {unread[0]!r} has no view.", fix)
    await check_catalog(company, anyone)
    return f"Tables that can be read: {len(tables)}. The catalog fits them."
