import sys

from infra.hooks import database, registration, release, requirements, vault
from infra.hooks.tools import HookError

HOOKS = {
    "preprovision": (requirements.check, registration.create),
    "postprovision": (vault.fill, registration.complete, database.appoint_administrator),
    "postpublish": (vault.check, release.set_up_database),
    "postdeploy": (release.package_for_teams, release.summarise),
}

if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in HOOKS:
        sys.exit(f"Usage: azd hooks run {'|'.join(HOOKS)}")
    try:
        for step in HOOKS[sys.argv[1]]:
            step()
    except HookError as error:
        sys.exit(f"Error: {error}")
