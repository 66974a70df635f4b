"""`serve`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, print_json, reporting_errors
from app.channels.cli.terminal import note

if TYPE_CHECKING:
    import socket

    from app.settings import Settings

HOST, PORT = "127.0.0.1", 8000

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = PORT,
    host: Annotated[str, typer.Option(help="Any address but loopback needs sign-in.")] = HOST,
    as_json: Json = False,
) -> None:
    """Serve the page, the API and the Teams endpoint."""
    with reporting_errors(as_json):
        import asyncio

        from app.channels.web.running import listen
        from app.settings import load_settings

        settings = load_settings()
        _log_to_stderr()
        with listen(settings, host, port) as listener:
            asyncio.run(_serve(settings, listener, as_json))


async def _serve(settings: Settings, listener: socket.socket, as_json: bool) -> None:
    import asyncio
    import signal
    import sys

    from app.channels.cli.progress import TerminalProgress
    from app.channels.web.running import running
    from app.wiring.installation import open_installation
    from app.wiring.server import build

    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    with TerminalProgress() as progress:
        async with open_installation(settings, progress) as installation:
            server = await build(installation)
            server.load()

            def on_signal() -> None:
                if stop.is_set():  # a second one does not wait
                    server.worker.drain(0)
                stop.set()

            async with running(server, listener):
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, lambda *_: loop.call_soon_threadsafe(on_signal))
                warming = asyncio.create_task(server.warm())
                warming.add_done_callback(lambda _: progress.clear())
                progress.clear()
                host, port = listener.getsockname()[:2]
                url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
                print_json({"url": url}) if as_json else note(f"Conserje is at {url}")
                sys.stdout.flush()
                await stop.wait()
                warming.cancel()


def _log_to_stderr() -> None:
    import logging

    if not any(isinstance(handler, logging.StreamHandler) for handler in logging.root.handlers):
        handler = logging.StreamHandler()
        handler.setLevel(logging.WARNING)
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        for name in ("conserje", "uvicorn.error"):
            logging.getLogger(name).addHandler(handler)
