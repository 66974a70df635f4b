"""Reading a request's body, within limits of size, time and nesting."""

import asyncio
import json
import math
from contextlib import suppress

from starlette.requests import Request

from plugins.base.errors import InvalidInput, TooLarge
from plugins.base.postgres import storable

JSON_BYTES = 256 * 1024
JSON_SECONDS = 20
UPLOAD_SECONDS = 600
MAX_DEPTH = 32
DISCARDED_BYTES, DISCARDING_SECONDS = 128_000_000, 2


class TooSlow(InvalidInput):
    code = "too_slow"


async def read(request: Request, limit: int, seconds: float) -> bytes:
    too_large = TooLarge(f"The body is larger than {limit:,} bytes. Send less.")
    if (declared := int(request.headers.get("content-length", 0))) > limit:
        if declared <= DISCARDED_BYTES and "expect" not in request.headers:
            await _discard(request)
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except TimeoutError as error:
        raise TooSlow(f"The body did not arrive within {seconds:g} s. Send it again.") from error
    return bytes(body)


async def read_json(request: Request) -> bytes:
    """A body that is empty, or else JSON that every later layer can take."""
    if body := await read(request, JSON_BYTES, JSON_SECONDS):
        try:
            _check(json.loads(body), 1)
        except RecursionError as error:
            raise InvalidInput(f"The JSON is nested more than {MAX_DEPTH} deep. Flatten it.") from error
        except ValueError as error:
            raise InvalidInput("The body is not JSON in UTF-8. Correct it.") from error
    return body


async def _discard(request: Request) -> None:
    """Many clients read nothing until they have sent everything, and would see a broken pipe instead of the refusal."""
    with suppress(TimeoutError):
        async with asyncio.timeout(DISCARDING_SECONDS):
            async for _ in request.stream():
                pass


def _check(value: object, depth: int) -> None:
    if isinstance(value, str) and storable(value) != value:
        raise InvalidInput("The body holds a NUL or half a surrogate pair. Remove it.")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(value)
    if isinstance(value, dict | list):
        if depth > MAX_DEPTH:
            raise RecursionError
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            _check(item, depth + 1)
