"""Any MCP server as a specialist's plugin. A model fills in each tool's draft, and code resolves it."""

from collections.abc import Sequence
from typing import Any

from plugins.base import Action, Plugin, Tool
from plugins.mcp.client import ToolHost
from plugins.mcp.form import Form
from plugins.mcp.tools import Reader, Writer


class McpPlugin(Plugin):
    def __init__(self, client: ToolHost, tools: Sequence[str], reads: Sequence[str], *, idempotent: bool) -> None:
        self._client, self._names, self._reads, self._idempotent = client, tools, reads, idempotent
        self.forms: dict[str, Form] = {}
        self._tools: dict[str, Tool[Any] | Action[Any, Any]] = {}

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        for remote in await self._client.tools(self._names):
            if remote.name not in self.forms or self.forms[remote.name].remote != remote:
                form = self.forms[remote.name] = Form(remote, writes=remote.name not in self._reads)
                self._tools[remote.name] = (
                    Writer(form, self._client, idempotent=self._idempotent)
                    if form.writes
                    else Reader(form, self._client).tool()
                )
        return list(self._tools.values())
