"""Names and values, written safely into SQL."""

import re

_RESERVED = frozenset(
    """all analyse analyze and any array as asc asymmetric authorization between binary both case cast check collate
    collation column concurrently constraint create cross current_catalog current_date current_role current_schema
    current_time current_timestamp current_user default deferrable desc distinct do else end except false fetch for
    foreign freeze from full grant group having ilike in initially inner intersect interval into is isnull join lateral
    leading left like limit localtime localtimestamp natural not notnull null offset on only or order outer overlaps
    placing primary references returning right select session_user similar some symmetric system_user table tablesample
    then to trailing true union unique user using values variadic verbose when where window with
    alter delete drop insert update""".split()
)


def quote(*parts: str) -> str:
    """A dotted name, in quotes only where it needs them."""
    return ".".join(part if _plain(part) else '"' + part.replace('"', '""') + '"' for part in parts)


def _plain(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z_][a-z0-9_]*", name)) and name not in _RESERVED


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
