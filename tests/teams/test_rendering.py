"""Every kind of card, drawn by Microsoft's `adaptivecards` package in Chromium."""

import os
import shutil
import subprocess
from datetime import UTC, datetime
from typing import get_args

import pytest
from filelock import FileLock
from playwright.async_api import async_playwright

from app.channels.teams import cards, forms
from app.channels.teams.elements import card
from app.core.results import Message, ProposalState
from app.core.views import Run
from plugins.base import Receipt, Table
from tests.support.postgres import CACHE
from tests.teams.samples import LEAVE, MADRID, MAIL, MARKUP, MEETING, PAGE, proposal

PACKAGES = {"markdown-it@14.1.0": "markdown-it.min.js", "adaptivecards@3.0.6": "adaptivecards.min.js"}
FLAGS = [
    "--no-first-run",
    *(f"--disable-{name}" for name in "gpu quic background-networking component-update sync".split()),
]
STYLE = """body { font-family: sans-serif; background: #eee; columns: 420px }
           section { background: white; margin-bottom: 12px; break-inside: avoid }"""
RENDER = """cards => Object.fromEntries(Object.entries(cards).map(([name, payload]) => {
    const card = new AdaptiveCards.AdaptiveCard();
    const context = new AdaptiveCards.SerializationContext(AdaptiveCards.Versions.v1_5);
    card.hostConfig = new AdaptiveCards.HostConfig({fontFamily: "sans-serif", actions: {actionAlignment: "left"}});
    card.parse(payload, context);
    const events = [...Array(context.eventCount).keys()].map(n => context.getEventAt(n));
    const section = document.body.appendChild(document.createElement("section"));
    section.append(card.render());
    return [name, {
        problems: [...events, ...card.validateProperties().validationEvents].map(event => event.message),
        text: section.innerText,
        markup: section.querySelectorAll("a, img, b, strong").length,
        buttons: section.querySelectorAll("button").length,
        inputs: Object.fromEntries(card.getAllInputs().filter(one => one.value).map(one => [one.id, one.value])),
    }];
}))"""


def program(*names):
    if found := next(filter(None, map(shutil.which, filter(None, names))), None):
        return found
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    give_up(f"Rendering cards needs Node's npm and Chromium, and {names[-1]} is not installed.")


@pytest.fixture
def scripts():
    folder = CACHE / "npm" / "+".join(PACKAGES)
    paths = [folder / "node_modules" / name.partition("@")[0] / "dist" / file for name, file in PACKAGES.items()]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not all(path.exists() for path in paths):
            options = "--no-package-lock --no-save --ignore-scripts --legacy-peer-deps --no-audit --no-fund".split()
            subprocess.run(
                [program("npm"), "install", "--prefix", folder, *options, *PACKAGES], check=True, timeout=300
            )
    return paths


def gallery():
    now, rows = datetime.now(UTC), (("Viajes", "12.400,50 €", "61 %"), ("Formación", "980,00 €", "5 %"))
    choices = tuple(("decide_leave", {"decision": decision}) for decision in ("approve", "reject"))
    asked = dict.fromkeys(Run.model_fields) | {"id": "r1", "conversation_id": "c1", "asked_at": now}
    ends = {
        "done": {"receipt": Receipt(reference="m", summary="Sent “Q3 report” to Ana.")},
        "failed": {"problem": "No."},
    }
    return {
        **{
            state: cards.proposal_card(proposal(state=state, **ends.get(state, {})), MADRID, PAGE)
            for state in get_args(ProposalState)
        },
        "too long": cards.proposal_card(proposal(MAIL | {"body": "x" * 50_000}, language="es"), MADRID, PAGE),
        "mail form": forms.form_card(proposal(), MADRID),
        "meeting form": forms.form_card(proposal(MEETING), MADRID),
        "leave form": forms.form_card(proposal(LEAVE), MADRID),
        "table": cards.table_card("Gasto", Table(columns=("Categoría", "Gasto", "Parte"), rows=rows), "es", PAGE),
        "disputed": cards.disputed_card("hr", "en"),
        "markup in a mail": cards.proposal_card(proposal(MAIL | {"body": MARKUP}, warnings=(MARKUP,)), MADRID, PAGE),
        "markup in a form": forms.form_card(proposal({"[a](b)": "x"}), MADRID, {}, MARKUP),
        "markup in a table": cards.table_card(MARKUP, Table(columns=(MARKUP,), rows=((MARKUP,),)), "en", None),
        "markup in news": cards.news_card(Message(id="m", text=MARKUP, choices=choices, created_at=now), "es"),
        "markup in a dispute": cards.dispute_card(Run(**asked | {"question": MARKUP}), "en"),
    }


async def test_every_card_renders_and_its_text_stays_text(scripts, tmp_path):
    chromium = program(os.environ.get("CONSERJE_TEST_CHROMIUM"), "google-chrome", "chromium-browser", "chromium")
    control, made = card([{"type": "TextBlock", "text": MARKUP}]), gallery()
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser,
    ):
        page = await browser.new_page(viewport={"width": 1760, "height": 900}, offline=True)
        for script in scripts:
            await page.add_script_tag(path=script)
        await page.add_style_tag(path=scripts[-1].with_name("adaptivecards.css"))
        await page.add_style_tag(content=STYLE)
        drawn = await page.evaluate(RENDER, made | {"control": control})
        await page.screenshot(path=tmp_path / "cards.png", full_page=True)

    # This renderer does read Markdown and templates, where a card lets it.
    assert drawn["control"]["markup"] and "{{DATE" not in drawn["control"]["text"]
    for name, payload in made.items():
        result = drawn[name]
        assert (result["problems"], result["markup"], result["buttons"]) == ([], 0, len(payload["actions"])), name
        assert MARKUP in result["text"] or not name.startswith("markup"), name
    assert forms.changes(proposal(LEAVE), MADRID, drawn["leave form"]["inputs"]) == {}
    assert forms.changes(proposal(), MADRID, drawn["mail form"]["inputs"]) == {}
    assert forms.changes(proposal(MEETING), MADRID, drawn["meeting form"]["inputs"]) == {}
