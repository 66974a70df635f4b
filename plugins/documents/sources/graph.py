"""The few calls to Microsoft Graph that drives need.

Replies are read into the small records below: the SDK's own models take milliseconds an item, on the event loop.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from kiota_abstractions.api_error import APIError
from kiota_abstractions.authentication import AnonymousAuthenticationProvider
from kiota_abstractions.method import Method
from kiota_abstractions.request_information import RequestInformation
from kiota_http.middleware.options import RedirectHandlerOption, RetryHandlerOption
from msgraph.graph_request_adapter import GraphRequestAdapter
from msgraph_core import GraphClientFactory  # type: ignore[import-untyped]
from pydantic import BaseModel, ValidationError

from plugins.base.errors import ConserjeError, Forbidden, Misconfigured, NotFound, Refused, Unavailable
from plugins.documents.formats import check_size
from plugins.documents.sources import PERMISSION
from plugins.documents.sources.records import Expired, Throttled

T = TypeVar("T")
Reply = TypeVar("Reply", bound=BaseModel)

TIMEOUT_SECONDS = 30
TRIES = 4
PAUSE_SECONDS = 1.0
LONGEST_WAIT = 60
MAX_RETRY_AFTER = 86_400
LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Graph:
    """Each call is tried once, with the token that it is given."""

    def __init__(self, url: str) -> None:
        if not _is_safe(url):
            raise Misconfigured("CONSERJE_GRAPH_URL must start with https://.")
        self.url = url.rstrip("/")
        # SharePoint throttles traffic that does not name itself sooner.
        headers = {"User-Agent": f"NONISV|Conserje|Conserje/{version('conserje')}"}
        self._http, self._files = (
            httpx.AsyncClient(
                headers=headers, timeout=TIMEOUT_SECONDS, trust_env=urlsplit(url).hostname not in LOOPBACK
            )
            for _ in range(2)
        )
        once = RetryHandlerOption(should_retry=False), RedirectHandlerOption(should_redirect=False)
        client = GraphClientFactory.create_with_default_middleware(
            client=self._http, options={option.get_key(): option for option in once}
        )
        self._adapter = GraphRequestAdapter(AnonymousAuthenticationProvider(), client)

    async def close(self) -> None:
        await self._http.aclose()
        await self._files.aclose()

    async def get(self, token: str, path: str, shape: type[Reply]) -> Reply:
        """`path` may also be a link that Graph gave."""
        request = RequestInformation(Method.GET)
        request.url = self._own(path)
        request.headers.try_add("Authorization", f"Bearer {token}")
        request.headers.try_add("Accept", "application/json")
        try:
            return shape.model_validate_json(await self._adapter.send_primitive_async(request, "bytes", None) or b"")
        except APIError as error:
            raise _failure(error.response_status_code or 0, httpx.Headers(error.response_headers)) from error
        except httpx.HTTPError as error:
            raise _broken() from error
        except ValidationError as error:
            raise Unavailable("Microsoft Graph gave a reply that is not valid. Try again shortly.") from error

    async def download(self, token: str, path: str) -> bytes:
        """Graph redirects to an address that needs no token. Being a key itself, it goes into no error."""
        url, headers = self._own(path), {"Authorization": f"Bearer {token}"}
        try:
            async with self._files.stream("GET", url, headers=headers) as response:
                if not response.has_redirect_location:
                    return await _body(response)
            if not _is_safe(target := response.headers["Location"]):
                raise Refused("SharePoint offered the file without encryption. Check CONSERJE_GRAPH_URL.")
            async with self._files.stream("GET", target) as response:
                return await _body(response)
        except httpx.HTTPError:
            raise _broken() from None

    def _own(self, path: str) -> str:
        url = self.url + path if path.startswith("/") else path
        if urlsplit(url)[:2] != urlsplit(self.url)[:2]:
            raise Expired(None)  # a link to another host is never given a token
        return url


@dataclass(frozen=True)
class Crawler:
    """Calls as the application. It waits out a short throttling or a passing fault."""

    graph: Graph
    token: Callable[[], Awaitable[str]]

    async def get(self, path: str, shape: type[Reply]) -> Reply:
        return await self._patiently(lambda token: self.graph.get(token, path, shape))

    async def download(self, path: str) -> bytes:
        return await self._patiently(lambda token: self.graph.download(token, path))

    async def _patiently(self, call: Callable[[str], Awaitable[T]]) -> T:
        for attempt in range(TRIES - 1):
            try:
                return await call(await self.token())
            except Unavailable as error:
                wait = error.retry_after if isinstance(error, Throttled) else PAUSE_SECONDS * 2**attempt
                if wait > LONGEST_WAIT:
                    raise
                await asyncio.sleep(wait)
        return await call(await self.token())


async def _body(response: httpx.Response) -> bytes:
    if response.status_code != httpx.codes.OK:
        raise _failure(response.status_code, response.headers)
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        check_size(len(body))
    return bytes(body)


def _failure(status: int, headers: Any) -> ConserjeError:
    wait = headers.get("Retry-After", "")
    if status == 429 or (status == 503 and wait):
        return Throttled(min(int(wait), MAX_RETRY_AFTER) if wait.isdecimal() else LONGEST_WAIT)
    if status in (401, 403):
        return Forbidden(
            f"SharePoint refuses access (HTTP {status}). Grant Conserje {PERMISSION}, and `read` on the site, "
            "as docs/sharepoint.md shows."
        )
    if status == 404:
        return NotFound("SharePoint does not have it. Check whether it was deleted.")
    if status == 410:
        return Expired(headers.get("Location"))
    if status == 423:
        return Refused("SharePoint has locked it (HTTP 423). Check its sensitivity label, or check it in.")
    if 400 <= status < 500 and status != 408:
        return Refused(f"SharePoint refused the request (HTTP {status}). Check the address.")
    return Unavailable(f"SharePoint failed (HTTP {status}). Try again shortly.")


def _broken() -> Unavailable:
    return Unavailable("The connection to SharePoint failed or timed out. Check the network, then try again.")


def _is_safe(url: str) -> bool:
    return urlsplit(url).scheme == "https" or urlsplit(url).hostname in LOOPBACK
