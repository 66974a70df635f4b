import io
import json
import socket
import sys
from dataclasses import dataclass

import pytest

from app.channels.cli import main
from tests.support.endpoint import endpoint
from tests.support.team import call, plan, task


def obliging(request):
    """Routes a mail to `actions` and all else to `data`, which is asked for spend."""
    if "tools" not in request.body:
        text = request.text.rpartition("Message:\n")[2]
        return plan(task("actions", text, writes=["send_mail"]) if text.startswith("Email") else task("data", text))
    if "send_mail" in request.tools:
        return call("send_mail", to=["manager@example.com"], subject="Report", body="The report is ready.")
    periods = ["el año pasado"] if "el año pasado" in request.body["messages"][-1]["content"] else []
    return call("metric", metrics=["spend"], periods=periods)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def conserje(database_url, monkeypatch, capsys, tmp_path):
    """The real entry point, in this process. Its settings are in the environment, for child processes too."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["conserje", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code or 0, *capsys.readouterr())

    with endpoint(obliging) as url:
        settings = {"HOME": tmp_path, "DATABASE_URL": database_url, "MODEL_URL": url, "EMBEDDING_URL": url}
        for name, value in settings.items():
            monkeypatch.setenv(f"CONSERJE_{name}", str(value))
        yield run


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]
