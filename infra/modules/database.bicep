// The server alone: a hook appoints its administrator, and the setup job makes the database and the app's role.
param location string
param tags object
param suffix string
param sku string
param gigabytes int
param standby bool
param backupDays int
param subnetId string
param zoneId string

@description('Only for the sample company, whose read-only role signs in with a password that Conserje makes.')
param passwords bool
@description('Azure wants one wherever passwords are allowed. Nobody keeps it.')
@secure()
param discardedPassword string = newGuid()

var tiers = { B: 'Burstable', D: 'GeneralPurpose', E: 'MemoryOptimized' }

resource server 'Microsoft.DBforPostgreSQL/flexibleServers@2022-12-01' = {
  name: 'psql-${suffix}'
  location: location
  tags: tags
  sku: { name: sku, tier: tiers[substring(sku, length('Standard_'), 1)] }
  properties: {
    version: '16'
    storage: { storageSizeGB: gigabytes }
    backup: { backupRetentionDays: backupDays }
    highAvailability: { mode: standby ? 'ZoneRedundant' : 'Disabled' }
    authConfig: {
      activeDirectoryAuth: 'Enabled'
      passwordAuth: passwords ? 'Enabled' : 'Disabled'
      tenantId: subscription().tenantId
    }
    administratorLogin: passwords ? 'unused' : null
    administratorLoginPassword: passwords ? discardedPassword : null
    network: empty(subnetId) ? null : { delegatedSubnetResourceId: subnetId, privateDnsZoneArmResourceId: zoneId }
  }
}

// Outside a private network the app has no fixed address. This range means any address in Azure.
resource firewall 'Microsoft.DBforPostgreSQL/flexibleServers/firewallRules@2022-12-01' = if (empty(subnetId)) {
  parent: server
  name: 'azure'
  properties: { startIpAddress: '0.0.0.0', endIpAddress: '0.0.0.0' }
}

// A server takes one change at a time.
resource extensions 'Microsoft.DBforPostgreSQL/flexibleServers/configurations@2022-12-01' = {
  parent: server
  name: 'azure.extensions'
  properties: { value: 'vector', source: 'user-override' }
  dependsOn: [firewall]
}

output id string = server.id
output host string = server.properties.fullyQualifiedDomainName
