"""azd's environment after a provisioning, and what release.bicepparam makes of it."""

import json
from dataclasses import dataclass

from tests.azure.cloud import APP_IDENTITY, SETUP_IDENTITY
from tests.support import foundry, ingestion, issuer

GROUP = "/subscriptions/5ab5c21b-0000-4000-8000-000000000003/resourceGroups/rg-test"
OUTPUTS = {
    "AZURE_RESOURCE_GROUP": "rg-test",
    "AZURE_TENANT_ID": issuer.TENANT,
    "AZURE_CONTAINER_REGISTRY_ENDPOINT": "registry.test",
    "APP_ENVIRONMENT_ID": f"{GROUP}/providers/Microsoft.App/managedEnvironments/cae-x",
    "APP_DOMAIN": "apps.test",
    "APP_IDENTITY_ID": f"{GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-conserje-x",
    "APP_CLIENT_ID": APP_IDENTITY,
    "APP_PRINCIPAL_ID": "0b1ec71d-0000-4000-8000-000000000004",
    "SETUP_IDENTITY_ID": f"{GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/id-setup-x",
    "SETUP_CLIENT_ID": SETUP_IDENTITY,
    "SETUP_PRINCIPAL_ID": "0b1ec71d-0000-4000-8000-000000000006",
    "SETUP_NAME": "id-setup-x",
    "VAULT_ID": f"{GROUP}/providers/Microsoft.KeyVault/vaults/kv-x",
    "VAULT_URL": "https://vault.test/",
    "DATABASE_ID": f"{GROUP}/providers/Microsoft.DBforPostgreSQL/flexibleServers/psql-x",
    "DATABASE_HOST": "psql-x.postgres.database.azure.com",
    "FOUNDRY_ENDPOINT": "https://foundry.test/api/projects/conserje",
    "CHAT_DEPLOYMENT": foundry.CHAT,
    "SUPERVISOR_DEPLOYMENT": "",
    "JUDGE_DEPLOYMENT": "",
    "EMBEDDING_DEPLOYMENT": foundry.EMBEDDING,
    "OCR_ENDPOINT": "",
    "SEARCH_ENDPOINT": "https://search.test",
    "SEARCH_SEMANTIC": "true",
    "INSIGHTS_CONNECTION": f"InstrumentationKey={ingestion.KEY};IngestionEndpoint=https://insights.test/",
    "BOT_CONNECTION": "graph",
    "BOT_SUBJECT": "5ab1ec70-0000-4000-8000-000000000005",
}
FROM_AZD = {
    "AZURE_ENV_NAME": "test",
    "AZURE_LOCATION": "swedencentral",
    "AZURE_SUBSCRIPTION_ID": GROUP.split("/")[2],
    "SERVICE_APP_IMAGE_NAME": "registry.test/conserje/app-test:1",
}


@dataclass
class Release:
    template: dict
    parameters: dict
    diagnostics: list

    @classmethod
    def compile(cls, bicep, **chosen):
        variables = OUTPUTS | FROM_AZD | {"CONSERJE_CLIENT_ID": issuer.CLIENT} | chosen
        built, diagnostics = bicep.run("build-params", "release.bicepparam", **variables)
        parameters = {name: one["value"] for name, one in json.loads(built["parametersJson"])["parameters"].items()}
        return cls(json.loads(built["templateJson"]), parameters, diagnostics)

    @property
    def environment(self):
        """A container's variables."""
        secrets = {secret["name"]: f"the-value-of-{secret['keyVaultUrl']}" for secret in self.parameters["secrets"]}
        return {one["name"]: one.get("value") or secrets[one["secretRef"]] for one in self.parameters["env"]}

    def resource(self, name):
        resources = self.template["resources"]
        return next(
            one for one in (resources.values() if isinstance(resources, dict) else resources) if one["name"] == name
        )
