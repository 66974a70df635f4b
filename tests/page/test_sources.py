"""What can be told from the page's files, with no browser."""

import re
from pathlib import Path
from typing import get_args

import app
from app.core.results import ProposalState
from app.wiring.plugins import BUILT_IN
from plugins.base import Origin

STATIC = Path(app.__file__).parent / "channels" / "web" / "static"
SCRIPTS = {path.name: path.read_text(encoding="utf-8") for path in STATIC.glob("js/language/*.js")}
CODE = "\n".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.js"))
PAIR = re.compile(r'(\w+): \[\s*"(.+?)",\s*"(.+?)",?\s*\]')


def test_no_string_is_ever_read_as_markup_or_code():
    assert not re.findall(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser|srcdoc|\beval\(", CODE)


def test_every_phrase_is_used_and_has_the_same_blanks_in_both_languages():
    phrases = PAIR.findall(SCRIPTS["phrases.js"])
    assert sorted(key for key, _, _ in phrases) == sorted(set(re.findall(r'\bt\("(\w+)"', CODE)))
    for key, english, spanish in phrases:
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", spanish)), key


def test_every_built_in_tool_state_and_origin_has_a_name():
    tools = {tool for toolset in BUILT_IN.values() for tool in (*toolset.reads, *toolset.writes)}
    named = {key for key, _, _ in PAIR.findall(SCRIPTS["names.js"])}
    assert named >= {*tools, *get_args(ProposalState), *get_args(Origin)}
