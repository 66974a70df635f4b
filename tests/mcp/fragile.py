"""A stdio server that misbehaves on request."""

import os
import sys
import time

from mcp.server.fastmcp import FastMCP

server = FastMCP("fragile")


@server.tool()
def whoami() -> dict[str, object]:
    print("noise", file=sys.stderr, flush=True)
    return {"pid": os.getpid(), "env": dict(os.environ), **server.get_context().request_context.meta.model_extra}


@server.tool()
def hang() -> str:
    time.sleep(60)
    return "late"


@server.tool()
def crash() -> str:
    os._exit(1)


server.run()
