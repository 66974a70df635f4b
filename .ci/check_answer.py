"""The README's question, as a new user asks it: the answer quotes the policy, and its figure is what SQL gives."""

import json
import os
import re
import subprocess
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

QUESTION = "Hazme un resumen de la política de gastos. ¿Y cuánto gastó Ventas el trimestre pasado?"
ZONE = ZoneInfo("Europe/Madrid")
MAX_SECONDS = 600


def conserje(*arguments: str) -> Any:
    done = subprocess.run(["scripts/run", *arguments, "--json"], stdout=subprocess.PIPE, timeout=MAX_SECONDS)
    if done.returncode:
        sys.exit(f"`conserje {arguments[0]}` failed: {done.stdout.decode()}")
    return json.loads(done.stdout)


def quarter_start(day: date) -> date:
    return date(day.year, day.month - (day.month - 1) % 3, 1)


def spend_by_sql() -> Decimal:
    end = quarter_start(datetime.now(ZONE).date())
    start = quarter_start(end - timedelta(days=1))
    query = f"""SELECT sum(e.amount) FROM expenses e JOIN departments d ON d.id = e.department_id
                WHERE d.name = 'Ventas' AND e.spent_on >= '{start}' AND e.spent_on < '{end}'"""
    return Decimal(conserje("sql", query)["rows"][0][0])


def faults(answer: dict[str, Any], spend: Decimal) -> list[str]:
    quotes = [cited["quote"] for cited in answer["citations"] if cited["kind"] == "document"]
    rows = [row for cited in answer["citations"] if cited["kind"] == "query" for row in cited["rows"]]
    figures = [Decimal(str(cell)) for row in rows for cell in row if re.fullmatch(r"\d+(\.\d+)?", str(cell))]
    in_spanish = f"{spend:.2f}".replace(".", ",").removesuffix(",00")
    checks = {
        "the status is `answered`": answer["status"] == "answered",
        "a document is quoted": any(quotes),
        f"a cited query gives {spend}": spend in figures,
        f"the text states {in_spanish}": in_spanish in re.findall(r"\d+(?:,\d+)?", answer["answer"].replace(".", "")),
        "it takes no model call": answer["usage"]["model_calls"] == 0,
        # Fetching it would keep a new user's first answer waiting for many minutes.
        "the chat model is not started": not (Path(os.environ["CONSERJE_HOME"]) / "chat.log").exists(),
    }
    return [claim for claim, holds in checks.items() if not holds]


if __name__ == "__main__":
    reply = conserje("ask", QUESTION)
    print(reply["answer"], reply["usage"], sep="\n\n")
    if untrue := faults(reply, spend_by_sql()):
        sys.exit(f"Not true: {'; '.join(untrue)}.")
