"""Mistakes that would otherwise show only after a quarter of an hour of provisioning."""

import ipaddress
import re

from infra.hooks import models
from infra.hooks.tools import HookError, az, given, parameter

_PASSWORD = re.compile(r"://[^/@]*:[^/]*@|[?&]password=")
_SMALLEST_NETWORK = 22


def check() -> None:
    _settings()
    _network()
    # A bare `azd provision` asks for the subscription and the region only after this hook.
    if subscription := given("AZURE_SUBSCRIPTION_ID"):
        _tenant(subscription)
        if location := parameter("modelLocation") or parameter("location"):
            models.check(subscription, location)


def _settings() -> None:
    if _PASSWORD.search(given("CONSERJE_DATA_URL")):
        raise HookError("CONSERJE_DATA_URL holds a password. Keep it in the vault instead: see docs/deploy.md.")
    for name in models.KINDS:
        if (model := parameter(name)) and not re.fullmatch(r"[\w.-]+:[\w.-]+", model):
            raise HookError(f"{model!r} is not a model. Give name:version, as in text-embedding-3-small:1.")
    if not given("CONSERJE_OPERATORS"):
        print("Warning: nobody can load staff or documents until you `azd env set CONSERJE_OPERATORS ADDRESS`.")


def _network() -> None:
    if not (addresses := parameter("networkRange")):
        if parameter("peerNetworkId"):
            raise HookError("PEER_NETWORK_ID needs a private network. Set NETWORK_RANGE too.")
        return
    try:
        large_enough = ipaddress.IPv4Network(addresses).prefixlen <= _SMALLEST_NETWORK
    except ValueError:
        large_enough = False
    if not large_enough:
        raise HookError(f"NETWORK_RANGE must be a /{_SMALLEST_NETWORK} or larger, like 10.42.0.0/22.")


def _tenant(subscription: str) -> None:
    """The registration is made in the tenant that `az` is signed in to, which azd does not choose."""
    tenant = az("account", "show", "--subscription", subscription)["tenantId"]
    if az("account", "show")["tenantId"] != tenant:
        raise HookError(f"`az` is signed in to another tenant. Run `az account set --subscription {subscription}`.")
