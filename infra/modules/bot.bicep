param tags object
param suffix string
param url string
param identityId string
param botId string
@minLength(36)
param clientId string
param tenantId string = subscription().tenantId

var entraWithFederatedCredentials = 'c00b44ab-5e16-c44c-af26-2fd5bc55eb18'
// The registration's federated credential for the token service ends with this.
var subject = guid(resourceGroup().id, 'bot')

resource bot 'Microsoft.BotService/botServices@2022-09-15' = {
  name: 'bot-${suffix}'
  location: 'global'
  tags: tags
  kind: 'azurebot'
  sku: { name: 'S1' }
  properties: {
    displayName: 'Conserje'
    endpoint: '${url}/api/messages'
    msaAppType: 'UserAssignedMSI'
    msaAppId: botId
    msaAppMSIResourceId: identityId
    msaAppTenantId: tenantId
  }
}

resource teams 'Microsoft.BotService/botServices/channels@2022-09-15' = {
  parent: bot
  name: 'MsTeamsChannel'
  location: 'global'
  properties: { channelName: 'MsTeamsChannel', properties: { isEnabled: true } }
}

resource connection 'Microsoft.BotService/botServices/connections@2022-09-15' = {
  parent: bot
  name: 'graph'
  location: 'global'
  properties: {
    serviceProviderId: entraWithFederatedCredentials
    serviceProviderDisplayName: 'AAD v2 with Federated Credentials'
    clientId: clientId
    scopes: join(loadJsonContent('../graph-scopes.json'), ' ')
    parameters: [
      { key: 'ClientId', value: clientId }
      { key: 'TenantId', value: tenantId }
      { key: 'UniqueIdentifier', value: subject }
      { key: 'TokenExchangeUrl', value: 'api://botid-${botId}' }
    ]
  }
  dependsOn: [teams]
}

output connection string = connection.name
output subject string = subject
