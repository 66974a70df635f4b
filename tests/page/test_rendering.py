"""The page's own functions, run in the browser on what the team's Markdown writer gives."""

import random

import pytest

from app.core import markdown
from plugins.base import Table

pytestmark = pytest.mark.asyncio(loop_scope="package")
PIECES = [
    *"\\`*[]<>|~_&#=-!() \n",
    "**",
    "[1]",
    "- ",
    "> ",
    "&amp;",
    "\n\n",
    "| --- |",
    "año",
    "1.",
    "https://a.example",
]


def texts(count):
    chance = random.Random(8)
    return [text for _ in range(count) if (text := "".join(chance.choices(PIECES, k=chance.randint(1, 9))).strip())]


async def run(visitor, module, function, cases):
    script = f"async cases => {{ const m = await import('/static/js/{module}'); return cases.map({function}); }}"
    return await visitor.page.evaluate(script, cases)


async def test_any_text_comes_back_as_itself_with_only_its_own_mark(visit):
    visitor, cases = await visit(), texts(1500)
    expected = [[[" ".join(text.split()), [7]]] for text in cases]
    read = "text => m.parse(text).map(block => [m.wordsOf(block), m.marksOf(block)])"
    for written in (lambda text: f"{markdown.lines(text)} [7]", lambda text: markdown.quote(text, "[7]")):
        assert await run(visitor, "answer/markdown.js", read, list(map(written, cases))) == expected
    tables = [markdown.table(Table(columns=("a", "b", "c"), rows=((text, "", text),))) for text in cases]
    cells = await run(visitor, "answer/markdown.js", "text => m.parse(text)[0].rows", tables)
    assert cells == [[[line, "", line]] for line in (" ".join(text.split()) for text in cases)]


async def test_a_chart_is_drawn_only_from_figures_that_the_table_shows(visit):
    def case(cells, values, column="spend", labels="ab"):
        table = {"columns": ["Name", "Spend"], "rows": list(zip(labels, cells, strict=True))}
        return [table, [{"columns": ["name", column], "rows": list(zip(labels, values, strict=True))}]]

    cases = [
        case(["1.000,00 €", "250,00 €"], ["1000.00", "250.00"]),
        case(["€1,000.00", "—"], ["1000.00", None]),
        case(["1.000,00 €", "250,00 €"], ["250.00", "1000.00"]),
        case(["10", "-5"], [10, -5]),
        case(["0", "0"], [0, 0]),
        case(["Madrid", "Lisboa"], ["Madrid", "Lisboa"]),
        case(["7", "9"], [7, 9], column="department_id"),
        case(["7", "9"], [7, 9], labels="aa"),
    ]
    shares = await run(await visit(), "answer/chart.js", "both => m.series(...both)?.shares", cases)
    assert shares == [[1, 0.25], [1, 0], *[None] * 6]
