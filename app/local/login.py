"""Signing in on a laptop by device code. One person at a time, whose tokens only they can read."""

import asyncio
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from app.settings import Settings
from plugins.base import Caller
from plugins.base.errors import Misconfigured, SignInRequired
from plugins.office.entra import SCOPES, TIMEOUT_SECONDS, access_token, reaching_entra

REMEDY = "Run `conserje login`."


def signed_in_email(settings: Settings) -> str | None:
    """Who ran `login` in this home. It needs no network."""
    try:
        accounts = json.loads(_file(settings).read_text(encoding="utf-8"))["Account"].values()
        return next((str(account["username"]).lower() for account in accounts), None)
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return None


def sign_out(settings: Settings) -> str | None:
    email = signed_in_email(settings)
    _file(settings).unlink(missing_ok=True)
    return email


def authority(settings: Settings) -> str:
    if not (settings.tenant_id and settings.client_id):
        raise Misconfigured("Signing in needs both CONSERJE_TENANT_ID and CONSERJE_CLIENT_ID. Set them.")
    return f"{settings.authority.rstrip('/')}/{settings.tenant_id}"


@dataclass(frozen=True)
class Login:
    """A laptop's `Credentials`."""

    settings: Settings
    _discovery: dict[str, Any] = field(default_factory=dict, repr=False)

    def sign_in(self, tell: Callable[[str], None]) -> str:
        """Wait until the person has entered the code in a browser. Whoever was signed in before no longer is."""
        with self._client(fresh=True) as client:
            flow = client.initiate_device_flow(list(SCOPES))
            if "user_code" in flow:
                tell(f"Open {flow['verification_uri']} and enter the code {flow['user_code']}.")
            access_token(client.acquire_token_by_device_flow(flow) if "user_code" in flow else flow, SCOPES, REMEDY)
        if email := signed_in_email(self.settings):
            return email
        raise SignInRequired(f"Entra ID did not say who signed in. {REMEDY}")

    async def token(self, caller: Caller, scopes: Sequence[str]) -> str:
        if signed_in_email(self.settings) != caller.email.lower():
            raise SignInRequired(f"{caller.email} is not signed in to Microsoft 365. {REMEDY}")
        return await asyncio.to_thread(self._refreshed, scopes)

    def _refreshed(self, scopes: Sequence[str]) -> str:
        with self._client() as client:
            account = next(iter(client.get_accounts()), None)
            return access_token(client.acquire_token_silent_with_error(list(scopes), account), scopes, REMEDY)

    @contextmanager
    def _client(self, *, fresh: bool = False) -> Iterator[Any]:
        import msal

        url, cache, path = authority(self.settings), msal.SerializableTokenCache(), _file(self.settings)
        if not fresh:
            cache.deserialize(path.read_text(encoding="utf-8"))
        with reaching_entra():
            yield msal.PublicClientApplication(
                self.settings.client_id,
                authority=url,
                instance_discovery=False,
                token_cache=cache,
                http_cache=self._discovery,
                timeout=TIMEOUT_SECONDS,
            )
        # A refresh that ends after `logout` must not sign the person in again.
        if cache.has_state_changed and (fresh or path.exists()):
            _save(path, cache.serialize())


def _file(settings: Settings) -> Path:
    return settings.home / "login.json"


def _save(path: Path, text: str) -> None:
    """All at once, and with mode 0600 from the start."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".login")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
