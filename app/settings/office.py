"""Mail and calendar, and the Entra application through which Microsoft Graph is reached."""

from typing import Annotated

from pydantic import BeforeValidator, SecretStr
from pydantic_settings import BaseSettings, NoDecode


def _split(value: object) -> object:
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class OfficeSettings(BaseSettings):
    external_recipients: bool = True
    company_domains: Names = ()
    """Mail domains that count as the company's, besides the employee's own."""
    rooms: Names = ()
    """The addresses of the rooms that can be booked through Graph."""
    tenant_id: str | None = None
    client_id: str | None = None
    client_secret: SecretStr | None = None
    """For a server's on-behalf-of exchange, where it has no federated identity."""
    authority: str = "https://login.microsoftonline.com"
    graph_url: str = "https://graph.microsoft.com/v1.0"

    @property
    def entra(self) -> bool:
        """Whether people sign in with Entra ID, and so whether mail and calendars are Graph's."""
        return bool(self.tenant_id or self.client_id)
