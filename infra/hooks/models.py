"""Whether this subscription can deploy the chosen models: offered in the region, still current, and within quota."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from infra.hooks.tools import HookError, az, given, output, parameter, remember

KINDS = {"chatModel": "chat", "supervisorModel": "chat", "judgeModel": "chat", "embeddingModel": "embedding"}
SUGGESTIONS = 5
_CAPABILITIES = {"chat": "chatCompletion", "embedding": "embeddings"}
# In the API, Deprecating is closed to new customers and Deprecated is retired.
_CLOSED = ("Deprecating", "Deprecated")


@dataclass(frozen=True)
class Deployment:
    model: str
    """As name:version."""
    sku: str
    capacity: int


@dataclass(frozen=True)
class Offer:
    model: str
    sku: str
    quota: str
    """The name of the quota that it draws on."""
    status: str
    kinds: tuple[str, ...]


def check(subscription: str, location: str) -> None:
    deployed = _deployed(subscription)
    _keep_chat_model(deployed)
    place = ("--subscription", subscription, "--location", location)
    offers = _offers(az("cognitiveservices", "model", "list", *place))
    free: Counter[str] = Counter()
    for usage in az("cognitiveservices", "usage", "list", *place):
        free[usage["name"]["value"].lower()] = int(usage["limit"] - usage["currentValue"])
    for model, kind in {parameter(name): kind for name, kind in KINDS.items() if parameter(name)}.items():
        wanted = Deployment(model, parameter(f"{kind}Sku"), _capacity(kind))
        offer, own = offers.get((model, wanted.sku)), deployed.get(model.partition(":")[0])
        if problem := _problem(wanted, offer, own, free, kind):
            raise HookError(f"In {location}, {problem} {_alternatives(list(offers.values()), free, kind, wanted)}")
        if offer:
            free[offer.quota] -= wanted.capacity - _held(own, wanted)
            if offer.status in _CLOSED:
                print(f"Warning: {model} is being retired. Change {kind.upper()}_MODEL soon.")


def _problem(wanted: Deployment, offer: Offer | None, own: Deployment | None, free: Counter[str], kind: str) -> str:
    if own == wanted:  # nothing is asked of Azure
        return ""
    if offer is None:
        return f"{wanted.model} is not offered as {wanted.sku}."
    if offer.status in _CLOSED and (own is None or own.model != wanted.model):
        return f"{wanted.model} is deprecated, and takes no new customers."
    if (left := free[offer.quota] + _held(own, wanted)) >= wanted.capacity:
        return ""
    remedy = f"Lower {kind.upper()}_CAPACITY from {wanted.capacity}, or request more" if left > 0 else "Request some"
    return f"the free quota for {wanted.model} as {wanted.sku} is {max(left, 0)}. {remedy} in the Foundry portal."


def _held(own: Deployment | None, wanted: Deployment) -> int:
    """What the deployment that is about to be replaced gives back."""
    return own.capacity if own and own.sku == wanted.sku else 0


def _alternatives(offers: list[Offer], free: Counter[str], kind: str, wanted: Deployment) -> str:
    usable = [
        offer
        for offer in offers
        # Provisioned capacity is billed by the hour, and batch deployments answer within a day.
        if kind in offer.kinds and offer.status not in _CLOSED and offer.sku.endswith("Standard")
        if free[offer.quota] > 0
    ]
    usable.sort(key=lambda offer: (free[offer.quota] >= wanted.capacity, offer.model.partition(":")[2]), reverse=True)
    if not usable:
        return f"No current {kind} model has free quota there: try another MODEL_LOCATION."
    listed = ", ".join(f"{offer.model} as {offer.sku} ({free[offer.quota]} free)" for offer in usable[:SUGGESTIONS])
    return f"{kind.upper()}_MODEL and {kind.upper()}_SKU can be: {listed}."


def _capacity(kind: str) -> int:
    if not (capacity := parameter(f"{kind}Capacity")).isdecimal() or not int(capacity):
        raise HookError(f"{kind.upper()}_CAPACITY must be a whole number of thousands of tokens a minute, like 200.")
    return int(capacity)


def _offers(listed: list[dict[str, Any]]) -> dict[tuple[str, str], Offer]:
    offers = {}
    for model in (entry["model"] for entry in listed if entry["model"]["format"] == "OpenAI"):
        able = model.get("capabilities") or {}
        kinds = tuple(kind for kind, capability in _CAPABILITIES.items() if able.get(capability) == "true")
        for sku in model.get("skus") or ():
            # Each SKU is listed again for fine-tuned deployments, with a quota of their own.
            if not (quota := str(sku.get("usageName")).lower()).endswith("-finetune"):
                name = f"{model['name']}:{model['version']}"
                offers[name, sku["name"]] = Offer(name, sku["name"], quota, model.get("lifecycleStatus", ""), kinds)
    return offers


def _deployed(subscription: str) -> dict[str, Deployment]:
    """This environment's own, by name. They are found by tag, since a provisioning that failed leaves no outputs."""
    found = {}
    for account in az("cognitiveservices", "account", "list", "--subscription", subscription):
        if (account.get("tags") or {}).get("azd-env-name") == output("AZURE_ENV_NAME"):
            place = ("--subscription", subscription, "--resource-group", account["resourceGroup"])
            for one in az("cognitiveservices", "account", "deployment", "list", *place, "--name", account["name"]):
                model, sku = one["properties"]["model"], one["sku"]
                found[one["name"]] = Deployment(f"{model['name']}:{model['version']}", sku["name"], sku["capacity"])
    return found


def _keep_chat_model(deployed: dict[str, Deployment]) -> None:
    """A newer default must not replace the model that a company has tried and priced."""
    running = deployed.get(given("CHAT_DEPLOYMENT"))
    if running and not given("CHAT_MODEL") and running.model != parameter("chatModel"):
        remember("CHAT_MODEL", running.model)
