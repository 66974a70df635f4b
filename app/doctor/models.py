"""One small real call to each remote model, in the form that a run uses."""

import json
from functools import partial

import openai

from app.doctor.checks import Context, Problem, Trial, missing_role
from app.models.chat import REPLY_TOKENS, ChatModel, Offer
from app.wiring import azure
from app.wiring.models import ROLES, for_roles, model_name
from plugins.base.errors import ConserjeError

_READY = Offer(
    "ready",
    "Say that you are ready.",
    {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]},
)
_ASKING = [{"role": "user", "content": 'Say that you are ready, as {"ready": true}.'}]


def trials(context: Context) -> dict[str, Trial]:
    settings = context.settings
    roles = {model_name(settings, role): role for role in ROLES}
    chats: dict[str, Trial] = {
        f"chat model {name}" if len(roles) > 1 else "chat model": partial(_chat, context, role)
        for name, role in roles.items()
    }
    return chats | {"embedding model": partial(_embedding, context)}


async def _chat(context: Context, role: str) -> str:
    settings, name = context.settings, model_name(context.settings, role)
    foundry = azure.foundry(settings, context.identity)
    model: ChatModel = getattr(for_roles(settings, context.runtime, foundry, context.stack), role)
    if not foundry and not settings.model_url:
        raise Problem("Embedded: it is downloaded and loaded on first use.", None, "skipped")
    try:
        await _converse(model)
    except ConserjeError as error:
        raise (error if settings.model_url else _in_foundry(error, name, "CHAT")) from error.__cause__
    if foundry and not settings.model_url and not model.prices:
        fix = f"Set CONSERJE_PRICES={name}=INPUT/OUTPUT/CACHED, per million tokens."
        raise Problem(f"{name} answers, but has no price, so no cost is shown or limited.", fix, "warning")
    return f"{name or 'It'} answers in the {model.profile} profile."


async def _converse(model: ChatModel) -> None:
    limit = REPLY_TOKENS[model.profile]
    try:
        json.loads((await model.complete(model.request(_ASKING, shape=_READY), limit)).text)
    except ValueError as error:
        raise Problem("It ignores the schema of a reply.", "Choose a model with structured outputs.") from error
    if model.profile == "large" and not (await model.complete(model.request(_ASKING, tools=[_READY]), limit)).calls:
        raise Problem("It does not call tools.", "Choose another model, or set CONSERJE_PROFILE=small.")


async def _embedding(context: Context) -> str:
    settings, embedder = context.settings, context.runtime.embedder
    if not settings.embedding_url and not (settings.foundry_endpoint and settings.embedding_model):
        raise Problem("Embedded: it is downloaded and loaded on first use.", None, "skipped")
    try:
        (vector,) = await embedder.embed(["ready"])
    except ConserjeError as error:
        raise (error if settings.embedding_url else _in_foundry(error, embedder.name, "EMBEDDING")) from error.__cause__
    return f"{embedder.name} gives {len(vector)} dimensions."


def _in_foundry(error: ConserjeError, deployment: str | None, kind: str) -> Exception:
    """The connectors' own advice is about keys and URLs, which Foundry has no use for."""
    cause = error.__cause__
    if isinstance(cause, openai.APIConnectionError):
        return Problem("Foundry cannot be reached.", "Check CONSERJE_FOUNDRY_ENDPOINT and the network.")
    if isinstance(cause, openai.AuthenticationError | openai.PermissionDeniedError):
        fix = missing_role("Cognitive Services OpenAI User", "the Foundry account")
        return Problem(f"Foundry refused the token (HTTP {cause.status_code}).", fix)
    if isinstance(cause, openai.NotFoundError):
        return Problem(f"Foundry has no deployment {deployment!r}.", f"Check {kind}_MODEL, and run `azd up`.")
    if isinstance(cause, openai.RateLimitError):
        return Problem(f"{deployment} is throttled.", f"Raise {kind}_CAPACITY, and run `azd provision`.")
    if isinstance(cause, openai.BadRequestError) and kind == "CHAT":
        said = cause.body.get("message") if isinstance(cause.body, dict) else cause.message
        fix = "Set CONSERJE_REASONING_EFFORT to a value that it takes, or to `default` to send none."
        return Problem(f"{deployment} refused the request: {' '.join(str(said).split())[:300]}", fix)
    return error
