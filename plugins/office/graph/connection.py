"""Calls to Graph as one employee, and what each failure says about whether anything happened."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

import httpx
from kiota_abstractions.api_error import APIError
from kiota_abstractions.authentication import AuthenticationProvider
from kiota_abstractions.base_request_configuration import RequestConfiguration
from kiota_abstractions.headers_collection import HeadersCollection
from kiota_abstractions.request_information import RequestInformation
from kiota_http.middleware.options import RedirectHandlerOption, RetryHandlerOption
from msgraph.graph_request_adapter import GraphRequestAdapter, options
from msgraph.graph_service_client import GraphServiceClient
from msgraph_core import GraphClientFactory  # type: ignore[import-untyped]

from plugins.base import Caller, Credentials
from plugins.base.errors import ConserjeError, Misconfigured, NoEffect, NotFound, Refused, SignInRequired, Unavailable
from plugins.office.entra import ConsentMissing

log = logging.getLogger("conserje")

T = TypeVar("T")
Request = Callable[[GraphServiceClient], Awaitable[T]]

TIMEOUT_SECONDS = 30
READ_TRIES = 3
LONGEST_WAIT = 5.0
PER_MAILBOX = 4  # Graph's own limit on concurrent requests
MAX_PAGES = 20

_NO_MAILBOX = "Microsoft 365 has no mailbox for this account. Ask an administrator to check its licence."
_BLOCKED = "Microsoft 365 has stopped this account from sending mail. Ask an administrator."
# By `error.code`, which says more than the status does.
_CAUSES = {
    "MailboxNotEnabledForRESTAPI": _NO_MAILBOX,
    "MailboxNotSupportedForRESTAPI": _NO_MAILBOX,
    "ErrorNonExistentMailbox": _NO_MAILBOX,
    "ErrorQuotaExceeded": "Your mailbox is full. Free some space in Outlook, then try again.",
    "ErrorMessageSubmissionBlocked": _BLOCKED,
    "ErrorExceededMessageLimit": _BLOCKED,
}
_NO_CONSENT = (None, "ErrorAccessDenied", "Authorization_RequestDenied", "AccessDenied", "accessDenied")


class Throttled(NoEffect):
    code = "throttled"

    def __init__(self, seconds: float) -> None:
        super().__init__(f"Microsoft 365 is throttling this mailbox. Try again in {max(1, round(seconds))} s.")
        self.seconds = seconds


@dataclass
class _Bearer(AuthenticationProvider):
    token: str
    base_url: str

    async def authenticate_request(
        self, request: RequestInformation, additional_authentication_context: dict[str, Any] | None = None
    ) -> None:
        if urlsplit(request.url)[:2] != urlsplit(self.base_url)[:2]:
            raise Refused("Graph pointed to another host, which is not given your token. Tell an operator.")
        request.headers.try_add("Authorization", f"Bearer {self.token}")


class Connection:
    def __init__(self, url: str, credentials: Credentials, pause: float = 1.0) -> None:
        """`pause` is the seconds between tries, where Graph names none."""
        parts = urlsplit(url)
        loopback = parts.hostname in ("127.0.0.1", "localhost", "::1")
        if parts.scheme != "https" and not loopback:
            raise Misconfigured("CONSERJE_GRAPH_URL must start with https://.")
        self.url, self.credentials, self.pause = url.rstrip("/"), credentials, pause
        # By default the SDK repeats a POST after a 504, which sends a mail again.
        once = (RetryHandlerOption(should_retry=False), RedirectHandlerOption(should_redirect=False))
        self._http = GraphClientFactory.create_with_default_middleware(
            client=httpx.AsyncClient(timeout=TIMEOUT_SECONDS, trust_env=not loopback),
            options={**options, **{option.get_key(): option for option in once}},
        )
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def close(self) -> None:
        await self._http.aclose()

    async def once(self, caller: Caller, scopes: Sequence[str], request: Request[T]) -> T:
        """One try. Only `Unavailable` leaves it open whether the request took effect."""
        adapter = GraphRequestAdapter(_Bearer(await self.credentials.token(caller, scopes), self.url), self._http)
        adapter.base_url = self.url
        try:
            async with self._turns.setdefault(caller.id, asyncio.Semaphore(PER_MAILBOX)):
                return await request(GraphServiceClient(request_adapter=adapter))
        except APIError as error:
            raise self._explain(error, scopes) from error
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
            raise NoEffect("Cannot reach Microsoft Graph. Check the network, then try again.") from error
        except httpx.HTTPError as error:
            raise Unavailable("The connection to Microsoft Graph broke or timed out. Try again shortly.") from error

    async def write(
        self, caller: Caller, scopes: Sequence[str], request: Request[T], happened: Callable[[], Awaitable[bool]]
    ) -> T:
        """A 429 ought to mean that nothing was done. Look anyway, if Graph allows it."""
        try:
            return await self.once(caller, scopes, request)
        except Throttled as error:
            done = False
            with suppress(ConserjeError):
                done = await happened()
            if done:
                raise Unavailable("Graph refused the change, yet the mailbox shows it.") from error
            raise

    async def read(self, caller: Caller, scopes: Sequence[str], request: Request[T]) -> T | None:
        """Repeated after a passing fault, so only for what is safe to repeat. None if it is not there."""
        for tries_left in reversed(range(READ_TRIES)):
            try:
                return await self.once(caller, scopes, request)
            except NotFound:
                break
            except (Throttled, Unavailable) as error:
                wait = error.seconds if isinstance(error, Throttled) else self.pause
                if not tries_left or wait > LONGEST_WAIT:
                    raise
                await asyncio.sleep(wait)
        return None

    async def items(
        self,
        caller: Caller,
        scopes: Sequence[str],
        path: Callable[[GraphServiceClient], Any],
        query: Any,
        **headers: str,
    ) -> AsyncIterator[Any]:
        """Every item of a collection, page by page."""
        page = await self.read(caller, scopes, lambda graph: path(graph).get(configured(query, **headers)))
        if page is None:
            raise NoEffect(_NO_MAILBOX)
        for _ in range(MAX_PAGES):
            for item in page.value or ():
                yield item
            if not (link := page.odata_next_link):
                return
            page = await self.read(caller, scopes, _follow(path, link, headers))
            if page is None:
                break
        raise Unavailable("Microsoft Graph has more results than Conserje can read. Ask for something narrower.")

    def _explain(self, error: APIError, scopes: Sequence[str]) -> ConserjeError:
        status, code = error.response_status_code or 0, getattr(getattr(error, "error", None), "code", None)
        if status != 404 or code in _CAUSES:
            request_id = (error.response_headers or {}).get("request-id")
            log.warning("Microsoft Graph answered %s %s (request-id %s)", status, code, request_id)
        if status < 500 and code in _CAUSES:
            return NoEffect(_CAUSES[code])
        if status == 401:
            return SignInRequired("Your Microsoft 365 sign-in has expired. Sign in again, then retry.")
        if status == 403 and code in _NO_CONSENT:
            return ConsentMissing(scopes)
        if status == 403:
            return NoEffect(f"Microsoft 365 did not allow it (403 {code}). Give an administrator that code.")
        if status == 404:
            return NotFound("It is no longer in your mailbox. Ask again.")
        if status == 429:
            return Throttled(self._retry_after(error))
        if 400 <= status < 500 and status not in (408, 409):
            return Refused(f"Microsoft Graph refused the request ({status} {code}). Check its details and ask again.")
        return Unavailable(f"Microsoft Graph failed ({status}). Try again shortly.")

    def _retry_after(self, error: APIError) -> float:
        try:
            return min(3600.0, max(0.0, float((error.response_headers or {})["Retry-After"])))
        except (KeyError, ValueError):
            return self.pause


def _follow(path: Callable[[GraphServiceClient], Any], link: str, headers: dict[str, str]) -> Request[Any]:
    return lambda graph: path(graph).with_url(link).get(configured(**headers))


def configured(query: Any = None, **headers: str) -> RequestConfiguration[Any]:
    configuration: RequestConfiguration[Any] = RequestConfiguration(query_parameters=query, headers=HeadersCollection())
    for name, value in headers.items():
        configuration.headers.add(name, value)
    return configuration


Placements = Callable[[Sequence[str]], Awaitable[Mapping[str, tuple[str, str]]]]


@dataclass
class GraphPart:
    connection: Connection
    room_addresses: Sequence[str] = ()
    placements: Placements | None = None
    """The department and office of each address that the staff records hold. A basic profile has neither."""
