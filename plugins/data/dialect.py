"""PostgreSQL's SQL, read and written back with every function under the name that it was given."""

from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError
from sqlglot.generators.postgres import PostgresGenerator
from sqlglot.parsers.postgres import PostgresParser

from plugins.data.errors import BadQuery, QueryRefused

MAX_CHARACTERS = 20_000
_OWN_SYNTAX = ("CAST", "EXTRACT", "OVERLAY", "POSITION", "SUBSTRING", "TRIM")
_NESTED = "The query is nested too deeply. Simplify it."


class _Parser(PostgresParser):
    # sqlglot would translate the functions that it knows, which hides their names and can change their meaning.
    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {name: PostgresParser.FUNCTION_PARSERS[name] for name in _OWN_SYNTAX}


class _Generator(PostgresGenerator):
    MULTI_ARG_DISTINCT = True  # or string_agg(DISTINCT a, b) would become one argument


def parse(sql: str) -> exp.Expr:
    """The one statement in the text, with names in the case that PostgreSQL gives them."""
    if len(sql) > MAX_CHARACTERS:
        raise QueryRefused(f"The query is longer than {MAX_CHARACTERS:,} characters. Shorten it.")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in sql):
        raise BadQuery("The query holds a character that is not text. Remove it.")
    statements = [each for each in _statements(sql) if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1:
        raise QueryRefused("Give exactly one SELECT statement.")
    for name in statements[0].find_all(exp.Identifier):
        if not name.quoted:
            name.set("this", "".join(c.lower() if c.isascii() else c for c in name.name))
    return statements[0]


def _statements(sql: str) -> list[exp.Expr | None]:
    dialect = Postgres()
    try:
        return _Parser(dialect=dialect).parse(dialect.tokenize(sql), sql)
    except RecursionError:
        raise QueryRefused(_NESTED) from None
    except (SqlglotError, ValueError, IndexError, AttributeError, TypeError) as error:
        near = error.errors[0].get("highlight") if isinstance(error, ParseError) and error.errors else None
        place = f" near {near[:40]!r}" if near else ""
        raise BadQuery(f"The query has a syntax error{place}. Write one PostgreSQL SELECT.") from error


def write(tree: exp.Expr) -> str:
    try:
        return _Generator(
            dialect=Postgres(), comments=False, normalize_functions=False, unsupported_level=ErrorLevel.RAISE
        ).generate(tree)
    except RecursionError:
        raise QueryRefused(_NESTED) from None
    except (SqlglotError, ValueError) as error:
        raise QueryRefused("The query uses syntax that cannot be checked. Write it in plainer SQL.") from error
