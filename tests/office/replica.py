"""Another process of the same installation, which a test can kill.

Replicas are forked from a server that has imported this module, because importing the SDKs takes seconds.
"""

import asyncio
import multiprocessing
import sys
from contextlib import AsyncExitStack, suppress
from importlib import import_module

from app.settings import Settings
from app.wiring.resources import Resources, open_store
from plugins.base.errors import ConserjeError
from plugins.office.graph import Connection, GraphOffice, warm
from plugins.office.plugin import OfficePlugin
from plugins.office.rules import Rules
from tests.office.clerk import NOW
from tests.support.embedder import WordEmbedder
from tests.support.entra import StaticCredentials
from tests.support.team import Harness

for late in ("app.team.running.runner", "app.wiring.team"):
    import_module(late)
warm()


def harness_on(resources, graph_url):
    connection = Connection(graph_url, StaticCredentials(), pause=0.01)
    resources.stack.push_async_callback(connection.close)
    resources.clock = lambda: NOW
    return Harness(resources, plugins={"actions": OfficePlugin(GraphOffice(connection), Rules())})


async def approve(harness, proposal_id):
    """The state that the approver is told of, or the error's code."""
    try:
        return (await harness.approve(proposal_id)).state
    except ConserjeError as error:
        return error.code


async def _serve(database_url, graph_url, pipe):
    async with open_store(database_url) as pool, AsyncExitStack() as stack:
        shared = {"database_url": database_url, "pool": pool, "stack": stack}
        harness = harness_on(Resources(settings=Settings(_env_file=None), embedder=WordEmbedder(), **shared), graph_url)
        while ids := pipe.recv():
            pipe.send(await asyncio.gather(*(approve(harness, one) for one in ids)))


def _main(*arguments):
    asyncio.run(_serve(*arguments))


class Replica:
    def __init__(self, database_url, graph_url):
        self.urls, self.process, self.pipe = (database_url, graph_url), None, None

    async def approve(self, ids):
        """All at once. A replica that was killed says nothing, and is replaced on the next call."""
        if self.process is None or not self.process.is_alive():
            self._start()
        with suppress(EOFError, ConnectionError):
            self.pipe.send(ids)
            return list(zip(ids, await asyncio.to_thread(self.pipe.recv), strict=True))
        assert self.process.exitcode == -9, self.process.exitcode
        return []

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.join()

    def _start(self):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, *sorted(name for name in sys.modules if name.startswith("msgraph."))])
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_main, args=(*self.urls, theirs), daemon=True)
        self.process.start()
        theirs.close()
