"""The database's Entra administrator. In the template it would race the server, which is not ready when it says so."""

import time

from infra.hooks.tools import HookError, output, rest

API = "api-version=2022-12-01"
TRIES = 30
"""About twelve minutes in all."""
LONGEST_PAUSE_SECONDS = 30
_NOT_YET = ("ServerIsNotAccessible", "ServerBusy", "ServerIsBusy", "Conflict", "TooManyRequests")


def appoint_administrator() -> None:
    server, principal = output("DATABASE_ID"), output("SETUP_PRINCIPAL_ID")
    identity = {"principalName": output("SETUP_NAME"), "principalType": "ServicePrincipal"}
    body = {"properties": identity | {"tenantId": output("AZURE_TENANT_ID")}}
    for attempt in range(TRIES):
        # An accepted request can still fail, so only the list tells.
        listed = rest("GET", f"{server}/administrators?{API}")["value"]
        if any(administrator["properties"]["objectId"] == principal for administrator in listed):
            return
        if not attempt:
            print("Waiting for the database to take its administrator", flush=True)
        try:
            if rest("GET", f"{server}?{API}")["properties"]["state"] == "Ready":
                rest("PUT", f"{server}/administrators/{principal}?{API}", body)
        except HookError as error:
            if not any(code in str(error) for code in _NOT_YET):
                raise
        time.sleep(min(2**attempt / 10, LONGEST_PAUSE_SECONDS))
    raise HookError("The database did not take its administrator. Once it is Ready, run `azd hooks run postprovision`.")
