// Everything but the containers, which release.bicep adds once there is an image.
// main.parameters.json holds the defaults, and docs/deploy.md describes them.
targetScope = 'subscription'

@minLength(1)
@maxLength(64)
param environmentName string
param location string

@description('The app registration with which people sign in. The preprovision hook makes one if none is given.')
param clientId string = ''

@description('The region of the models, if they are not offered in the main one.')
param modelLocation string = ''
@description('As name:version, like the other models.')
param chatModel string
param supervisorModel string = ''
param judgeModel string = ''
@description('GlobalStandard, DataZoneStandard, Standard, or a provisioned SKU.')
param chatSku string
@description('For each chat model, in thousands of tokens a minute.')
@minValue(1)
param chatCapacity int
param embeddingModel string
param embeddingSku string
@minValue(1)
param embeddingCapacity int

@description('With none, PostgreSQL is the document index.')
@allowed(['none', 'basic', 'standard', 'standard2'])
param searchSku string
param semanticRanker bool
@description('Without it, Tesseract reads scans in the container.')
param documentIntelligence bool

param databaseSku string
param databaseGigabytes int
@description('A standby server in another zone.')
param databaseStandby bool
@minValue(7)
@maxValue(35)
param backupDays int

@description('A /22 or larger. It puts the app and its database in a private network, and cannot change later.')
param networkRange string = ''
@description('The resource id of a company network to peer with.')
param peerNetworkId string = ''

@description('Install the sample company.')
param sample bool
param alertEmail string = ''

var tags = { 'azd-env-name': environmentName }
var suffix = uniqueString(subscription().id, environmentName, location)
var searched = searchSku != 'none'
var private = !empty(networkRange)

resource group 'Microsoft.Resources/resourceGroups@2022-09-01' = {
  name: 'rg-${environmentName}'
  location: location
  tags: tags
}

module identities 'modules/identities.bicep' = {
  name: 'identities'
  scope: group
  params: { location: location, tags: tags, suffix: suffix }
}

module network 'modules/network.bicep' = if (private) {
  name: 'network'
  scope: group
  params: { location: location, tags: tags, suffix: suffix, range: networkRange, peerId: peerNetworkId }
}

module monitoring 'modules/monitoring.bicep' = {
  name: 'monitoring'
  scope: group
  params: {
    location: location
    tags: tags
    suffix: suffix
    principalId: identities.outputs.app.principalId
    alertEmail: alertEmail
  }
}

module hosting 'modules/hosting.bicep' = {
  name: 'hosting'
  scope: group
  params: {
    location: location
    tags: tags
    suffix: suffix
    principalId: identities.outputs.app.principalId
    workspaceId: monitoring.outputs.workspaceId
    subnetId: private ? network!.outputs.appSubnetId : ''
  }
}

module foundry 'modules/foundry.bicep' = {
  name: 'foundry'
  scope: group
  params: {
    location: empty(modelLocation) ? location : modelLocation
    tags: tags
    suffix: suffix
    principalId: identities.outputs.app.principalId
    chatModels: filter(union([chatModel], [supervisorModel, judgeModel]), model => !empty(model))
    chatSku: { name: chatSku, capacity: chatCapacity }
    embeddingModel: embeddingModel
    embeddingSku: { name: embeddingSku, capacity: embeddingCapacity }
  }
}

module ocr 'modules/ocr.bicep' = if (documentIntelligence) {
  name: 'ocr'
  scope: group
  params: { location: location, tags: tags, suffix: suffix, principalId: identities.outputs.app.principalId }
}

module search 'modules/search.bicep' = if (searched) {
  name: 'search'
  scope: group
  params: {
    location: location
    tags: tags
    suffix: suffix
    principalId: identities.outputs.app.principalId
    sku: searchSku
    semantic: semanticRanker
  }
}

module database 'modules/database.bicep' = {
  name: 'database'
  scope: group
  params: {
    location: location
    tags: tags
    suffix: suffix
    sku: databaseSku
    gigabytes: databaseGigabytes
    standby: databaseStandby
    backupDays: backupDays
    subnetId: private ? network!.outputs.databaseSubnetId : ''
    zoneId: private ? network!.outputs.databaseZoneId : ''
    passwords: sample
  }
}

module bot 'modules/bot.bicep' = {
  name: 'bot'
  scope: group
  params: {
    tags: tags
    suffix: suffix
    url: 'https://conserje.${hosting.outputs.domain}'
    identityId: identities.outputs.app.id
    botId: identities.outputs.app.clientId
    clientId: clientId
  }
}

// azd keeps these in its environment, where release.bicepparam and the hooks read them.
output AZURE_RESOURCE_GROUP string = group.name
output AZURE_TENANT_ID string = subscription().tenantId
output AZURE_CONTAINER_REGISTRY_ENDPOINT string = hosting.outputs.registry
output APP_ENVIRONMENT_ID string = hosting.outputs.environmentId
output APP_DOMAIN string = hosting.outputs.domain
output APP_IDENTITY_ID string = identities.outputs.app.id
output APP_CLIENT_ID string = identities.outputs.app.clientId
output APP_PRINCIPAL_ID string = identities.outputs.app.principalId
output SETUP_IDENTITY_ID string = identities.outputs.setup.id
output SETUP_CLIENT_ID string = identities.outputs.setup.clientId
output SETUP_PRINCIPAL_ID string = identities.outputs.setup.principalId
output SETUP_NAME string = identities.outputs.setup.name
output VAULT_ID string = hosting.outputs.vaultId
output VAULT_URL string = hosting.outputs.vaultUrl
output DATABASE_ID string = database.outputs.id
output DATABASE_HOST string = database.outputs.host
output FOUNDRY_ENDPOINT string = foundry.outputs.endpoint
output CHAT_DEPLOYMENT string = split(chatModel, ':')[0]
output SUPERVISOR_DEPLOYMENT string = split(supervisorModel, ':')[0]
output JUDGE_DEPLOYMENT string = split(judgeModel, ':')[0]
output EMBEDDING_DEPLOYMENT string = split(embeddingModel, ':')[0]
output OCR_ENDPOINT string = documentIntelligence ? ocr!.outputs.endpoint : ''
output SEARCH_ENDPOINT string = searched ? search!.outputs.endpoint : ''
output SEARCH_SEMANTIC string = searched && semanticRanker ? 'true' : 'false'
output INSIGHTS_CONNECTION string = monitoring.outputs.connection
output BOT_CONNECTION string = bot.outputs.connection
output BOT_SUBJECT string = bot.outputs.subject
