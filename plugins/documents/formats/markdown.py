"""Markdown, as static site generators extend it."""

import re

import pyromark

from plugins.documents.content import Content
from plugins.documents.formats import html
from plugins.documents.formats.context import Context
from plugins.files.encoding import decode
from plugins.files.limits import check, check_text
from plugins.language.days.prose import first_date

MAX_MARKS = 2_000_000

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
_INLINE_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+")
_EXTENSIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_FOOTNOTES
)


def read(data: bytes, context: Context) -> Content:
    text, fields = _INLINE_PICTURE.sub("", decode(data)).replace("\xa0", " "), {}
    check_text(text)
    check(sum(map(text.count, "*_[]|<>`~&")), MAX_MARKS, "marks of formatting")
    if front := _FRONT_MATTER.match(text):
        # Read line by line: much front matter is not valid YAML, and only two plain values are wanted.
        fields = {key.lower(): value.strip().strip("\"'") for key, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    text = _TEMPLATE_TAG.sub("", _CHANNEL.sub(r"#\1", _COMMENT.sub("", text)))
    text = _EMPTIED_LINK.sub(r"\1", text)
    dated = first_date(" ".join(fields.get(field, "") for field in _DATE_FIELDS))
    return Content(html.parse(pyromark.html(text, options=_EXTENSIONS), context).blocks, fields.get("title", ""), dated)
