"""Every failure as a status and `{"error": {"code", "message"}}`, with `plain` for a reader who names a language."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.core.failures import explain, usual_sentence
from app.jobs import Failure
from plugins.base.errors import ConserjeError, InvalidInput
from plugins.base.postgres import storable

RETRY_SECONDS = 5
MAX_MESSAGE = 1000
STATUSES = {
    "invalid_input": 400,
    "sign_in_required": 401,
    "forbidden": 403,
    "consent_missing": 403,
    "not_found": 404,
    "too_slow": 408,
    "conflict": 409,
    "refused": 409,
    "too_large": 413,
    "content_filter": 422,
    "rate_limited": 429,
    "unavailable": 503,
    "not_executed": 503,
    "misconfigured": 503,
    "invalid_model_reply": 503,
}


def install(api: FastAPI) -> None:
    """Whatever these do not take, the guard does."""
    api.add_exception_handler(ConserjeError, _handle)
    api.add_exception_handler(RequestValidationError, _handle)
    api.add_exception_handler(HTTPException, _handle)


def response(error: Exception | Failure, request: Request) -> JSONResponse:
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name.lower()
        message, plain = f"{error.detail}. /openapi.json lists the routes.", usual_sentence([code])
        return _json(
            error.status_code, Failure(code=code, message=message, plain=plain), dict(error.headers or {}), request
        )
    failure = error if isinstance(error, Failure) else Failure.of(_explained(error))
    status = next((STATUSES[kind] for kind in failure.kinds if kind in STATUSES), 500)
    headers = {"Retry-After": str(failure.retry_after or RETRY_SECONDS)} if status in (429, 503) else {}
    return _json(status, failure, {"WWW-Authenticate": "Bearer"} if status == 401 else headers, request)


async def _handle(request: Request, error: Exception) -> JSONResponse:
    return response(error, request)


def _explained(error: Exception) -> ConserjeError:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return InvalidInput(f"{'.'.join(map(str, first['loc']))}: {first['msg']}. See /openapi.json.")
    if isinstance(error, ClientDisconnect):
        return InvalidInput("The request ended early. Send it again.")
    return explain(error)


def _json(status: int, failure: Failure, headers: dict[str, str], request: Request) -> JSONResponse:
    problem: dict[str, object] = {"code": failure.code, "message": failure.message[:MAX_MESSAGE]}
    if "Accept-Language" in request.headers:
        problem["plain"] = {language: text[:MAX_MESSAGE] for language, text in failure.plain.items()}
    return JSONResponse({"error": storable(problem)}, status, headers)
