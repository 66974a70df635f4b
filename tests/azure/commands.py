import asyncio
import json

from typer.testing import CliRunner

from app.channels.cli import app


async def conserje(settings, *arguments):
    """A command's exit status and output, parsed if it is JSON. In a thread, since it runs a loop of its own."""
    variables = {f"CONSERJE_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
    result = await asyncio.to_thread(
        CliRunner().invoke, app, [*map(str, arguments)], env=variables, catch_exceptions=False
    )
    return result.exit_code, json.loads(result.stdout) if "--json" in arguments else result.output
