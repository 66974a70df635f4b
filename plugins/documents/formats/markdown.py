"""Markdown, as static site generators extend it."""

import re

from markdown_it import MarkdownIt

from plugins.base.errors import TooLarge
from plugins.documents.content import Content
from plugins.documents.dating import first_date
from plugins.documents.formats import html
from plugins.files.encoding import decode

MAX_NESTING = 40

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#.*\n\s*)*[\w\"-]+[ \t]*[:=]|\1)((?s:.*?))^\1[ \t]*$", re.M
)
_FIELD = re.compile(r"^(\w+)[ \t]*[:=][ \t]*(.+)$", re.MULTILINE)
_DATE_FIELDS = ("effective", "lastmod", "updated", "last_modified_at", "date", "fecha")
_COMMENT = re.compile(r"\{%-?\s*comment\s*-?%\}.{0,5000}?\{%-?\s*endcomment\s*-?%\}", re.DOTALL)
_CHANNEL = re.compile(r"""\{%\s*\w*channel\s+["']#?([\w-]+)["']\s*%\}""")
_TEMPLATE_TAG = re.compile(
    r"\{%[^%]{0,2000}(?:%[^%}][^%]{0,500}){0,20}%\}|\{\{[^{}]{0,2000}\}\}|\{[#:][^{}\n]{0,200}\}"
)
_EMPTIED_LINK = re.compile(r"\[([^\[\]]{1,300})\]\(\)")
_renderer = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])


def read(name: str, data: bytes) -> Content:
    text, fields = decode(data).replace("\xa0", " "), {}
    if front := _FRONT_MATTER.match(text):
        # Read line by line: much front matter is not valid YAML, and only two plain values are wanted.
        fields = {key.lower(): value.strip().strip("\"'") for key, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    text = _TEMPLATE_TAG.sub("", _CHANNEL.sub(r"#\1", _COMMENT.sub("", text)))
    text = _EMPTIED_LINK.sub(r"\1", text)
    dated = first_date(" ".join(fields.get(field, "") for field in _DATE_FIELDS))
    return Content(html.parse(_rendered(text)).blocks, fields.get("title", ""), dated)


def _rendered(text: str) -> str:
    tokens = _renderer.parse(text)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):  # the parser has dropped what lies deeper
        raise TooLarge("Its lists or quotations are nested too deeply. Simplify them.")
    return str(_renderer.renderer.render(tokens, _renderer.options, {}))
