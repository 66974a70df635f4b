"""One sync in a process of its own, which a test can kill: `python -m tests.documents.syncing DATABASE GRAPH`."""

import asyncio
import sys
from contextlib import AsyncExitStack
from dataclasses import replace

from app.settings import Settings
from app.wiring import documents, sources
from app.wiring.resources import Resources, open_store
from plugins.documents.sources.graph import Crawler, Graph
from tests.support.embedder import WordEmbedder
from tests.support.sharepoint import APPLICATION_TOKEN


async def main(database_url, graph_url):
    async def token():
        return APPLICATION_TOKEN

    async def crawler():
        return Crawler(Graph(graph_url), token)

    async with open_store(database_url) as pool, AsyncExitStack() as stack:
        shared = {"database_url": database_url, "pool": pool, "stack": stack}
        resources = Resources(settings=Settings(_env_file=None), embedder=WordEmbedder(), **shared)
        await replace(sources.sources(resources, await documents.library(resources)), crawler=crawler).sync()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
