param location string
param tags object
param suffix string
param principalId string
param sku string
param semantic bool

var searchIndexDataContributor = '8ebe5a00-799e-43f5-93ac-243d3dce84a7'
// Conserje defines its own index, and adds a field for each embedding model.
var searchServiceContributor = '7ca78c08-252a-4471-8644-bb5ff32d4ba0'

resource search 'Microsoft.Search/searchServices@2023-11-01' = {
  name: 'srch-${suffix}'
  location: location
  tags: tags
  sku: { name: sku }
  properties: {
    disableLocalAuth: true
    semanticSearch: semantic ? 'standard' : 'disabled'
  }
}

resource roles 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for role in [searchIndexDataContributor, searchServiceContributor]: {
    scope: search
    name: guid(search.id, principalId, role)
    properties: {
      principalId: principalId
      principalType: 'ServicePrincipal'
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', role)
    }
  }
]

output endpoint string = 'https://${search.name}.search.windows.net'
