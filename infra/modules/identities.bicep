param location string
param tags object
param suffix string

resource app 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: 'id-conserje-${suffix}'
  location: location
  tags: tags
}

// The database's administrator. Only the setup job holds it.
resource setup 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: 'id-setup-${suffix}'
  location: location
  tags: tags
}

type Identity = { id: string, name: string, clientId: string, principalId: string }

output app Identity = {
  id: app.id
  name: app.name
  clientId: app.properties.clientId
  principalId: app.properties.principalId
}
output setup Identity = {
  id: setup.id
  name: setup.name
  clientId: setup.properties.clientId
  principalId: setup.properties.principalId
}
