"""One browser and one server for the whole folder. Each test has its own browser profile and its own employee."""

import os
import shutil
from contextlib import AsyncExitStack, contextmanager

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from app.local.sample.staff import staff
from app.settings import Settings
from app.wiring.documents import leave_out_sample, library
from app.wiring.resources import Resources, open_store
from tests.page.scripts import DOCUMENTS
from tests.page.visitor import Visitor
from tests.support.embedder import WordEmbedder
from tests.support.postgres import new_database
from tests.support.server import serving

QUIET = "gpu quic background-networking component-update sync".split()
PATIENCE_MS = int(os.environ.get("CONSERJE_TEST_PATIENCE_MS", "15000"))
shared = pytest_asyncio.fixture(scope="package", loop_scope="package")
fresh = pytest_asyncio.fixture(loop_scope="package")


@pytest.fixture(scope="package")
def chromium():
    names = filter(None, [os.environ.get("CONSERJE_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"])
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    give_up("The page's tests need Chromium. Install it, or set CONSERJE_TEST_CHROMIUM to its path.")


@shared
async def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        async with await playwright.chromium.launch(executable_path=chromium, args=flags) as browser:
            yield browser


@contextmanager
def _own_settings_only():
    """As `no_outside_settings`, which runs too late for a shared fixture."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(Settings.model_config, "env_file", None)
        for name in [name for name in os.environ if name.startswith("CONSERJE_") and "_TEST_" not in name]:
            patch.delenv(name)
        yield


async def _shelve(resources):
    await leave_out_sample(resources)
    documents = await library(resources)
    for name, text in DOCUMENTS.items():
        await documents.upload(name, text.encode())


@shared
async def site(browser, server_url, tmp_path_factory):
    async with new_database(server_url) as url, open_store(url) as pool, AsyncExitStack() as stack:
        with _own_settings_only():
            settings = Settings(home=tmp_path_factory.mktemp("page"), database_url=url)
            resources = Resources(settings=settings, database_url=url, pool=pool, embedder=WordEmbedder(), stack=stack)
            await _shelve(resources)
            site = await stack.enter_async_context(serving(resources))
        yield site


@pytest.fixture
def model(site):
    site.model.replies.clear()
    site.model.standing.clear()
    site.model.unexpected.clear()
    yield site.model
    assert not site.model.unexpected, [(request.agent, request.text[-400:]) for request in site.model.unexpected]


@pytest.fixture(scope="package")
def colleagues():
    return (person for person in reversed(staff()) if person.department in ("Soporte", "Operaciones"))


@fresh
async def visit(browser, site, model, colleagues):
    """Open the page. Any script error, breach of the content policy or request to another host fails the test."""
    visitors = []

    async def visit(email=None, path="/", **options):
        context = await browser.new_context(base_url=site.url, **{"locale": "en-GB"} | options)
        context.set_default_timeout(PATIENCE_MS)
        visitors.append(visitor := Visitor(await context.new_page(), email or next(colleagues).email, site.url))
        await context.request.post("/api/session", data={"email": visitor.email}, fail_on_status_code=True)
        await visitor.page.goto(path)
        return visitor

    yield visit
    for visitor in visitors:
        await visitor.page.context.close()
    assert not [fault for visitor in visitors for fault in visitor.faults]
