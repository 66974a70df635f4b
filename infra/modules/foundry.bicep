// This compiler has no types for these API versions, so it cannot check this file's Foundry resources.
param location string
param tags object
param suffix string
param principalId string
param chatModels array
param chatSku object
param embeddingModel string
param embeddingSku object

var openAiUser = '5e0bd9bd-7b93-4f28-af87-19fc36ad61bd'
var models = concat(
  map(chatModels, model => { id: split(model, ':'), sku: chatSku, upgrade: 'OnceCurrentVersionExpired' }),
  // Vectors from another version could not be compared with the stored ones.
  [{ id: split(embeddingModel, ':'), sku: embeddingSku, upgrade: 'NoAutoUpgrade' }]
)

resource account 'Microsoft.CognitiveServices/accounts@2025-06-01' = {
  name: 'ai-${suffix}'
  location: location
  tags: tags
  kind: 'AIServices'
  sku: { name: 'S0' }
  identity: { type: 'SystemAssigned' }
  properties: {
    allowProjectManagement: true
    customSubDomainName: 'ai-${suffix}'
    disableLocalAuth: true
    publicNetworkAccess: 'Enabled'
  }
}

// An account takes one change at a time.
@batchSize(1)
resource deployments 'Microsoft.CognitiveServices/accounts/deployments@2025-06-01' = [
  for model in models: {
    parent: account
    name: model.id[0]
    sku: model.sku
    properties: {
      model: { format: 'OpenAI', name: model.id[0], version: model.id[1] }
      versionUpgradeOption: model.upgrade
    }
  }
]

resource project 'Microsoft.CognitiveServices/accounts/projects@2025-06-01' = {
  parent: account
  name: 'conserje'
  location: location
  tags: tags
  identity: { type: 'SystemAssigned' }
  properties: { displayName: 'Conserje', description: 'The employee assistant.' }
  dependsOn: [deployments]
}

resource inference 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: account
  name: guid(account.id, principalId, openAiUser)
  properties: {
    principalId: principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', openAiUser)
  }
}

output endpoint string = 'https://${account.name}.services.ai.azure.com/api/projects/${project.name}'
