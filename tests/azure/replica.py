"""`conserje` as a container runs it, but signing in to the stand-ins. It notes every address that it reaches for.

python -m tests.azure.replica SOCKET_LOG ARGUMENTS...
"""

import os
import sys

from azure.identity import ClientSecretCredential

from app.channels.cli import main
from app.wiring import azure
from tests.support.issuer import TENANT

_ADDRESSES = {
    "socket.connect": lambda _, address: address[0] if isinstance(address, tuple) else None,
    "socket.sendto": lambda _, address: address[0] if isinstance(address, tuple) else None,
    "socket.getaddrinfo": lambda host, *_: host,
    "socket.gethostbyname": lambda host: host,
}


def watch_sockets(path):
    log = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def note(event, arguments):
        if event in _ADDRESSES and (host := _ADDRESSES[event](*arguments)):
            os.write(log, f"{host}\n".encode())
            if host != "127.0.0.1":
                raise PermissionError(f"{host} is not loopback")

    sys.addaudithook(note)


def stand_in_credential(authority):
    """In place of `azure.credential`: a real credential class that needs no managed identity's endpoint."""
    place = {"authority": authority, "disable_instance_discovery": True}
    return lambda name: ClientSecretCredential(TENANT, name, "identity", **place)


if __name__ == "__main__":
    watch_sockets(sys.argv.pop(1))
    azure.credential, azure.POSTGRES_HOSTS = stand_in_credential(os.environ["CONSERJE_AUTHORITY"]), ("127.0.0.1",)
    main()
