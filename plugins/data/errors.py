"""Why a query gave no result."""

from plugins.base.errors import InvalidInput


class BadQuery(InvalidInput):
    """The query is at fault, so another one may work."""

    code = "invalid_query"


class UnknownName(BadQuery):
    """It names a table or column that is not there, or not for this caller."""


class QueryRefused(BadQuery):
    code = "query_refused"


class TooSlow(BadQuery):
    code = "query_timeout"
