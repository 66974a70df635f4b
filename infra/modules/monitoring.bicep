param location string
param tags object
param suffix string
param principalId string
param alertEmail string

var monitoringMetricsPublisher = '3913510d-42f4-4e42-8a64-420c390055eb'

var charts = [
  { title: 'Approvals', as: 'barchart', query: loadTextContent('../queries/approvals.kql') }
  { title: 'Refusals', as: 'table', query: loadTextContent('../queries/refusals.kql') }
  { title: 'Runs that met a limit or failed', as: 'barchart', query: loadTextContent('../queries/limits.kql') }
  { title: 'Cost', as: 'table', query: loadTextContent('../queries/cost.kql') }
  { title: 'Seconds per answer', as: 'timechart', query: loadTextContent('../queries/latency.kql') }
  { title: 'Model calls', as: 'table', query: loadTextContent('../queries/models.kql') }
]

// Each fires when its query returns a row.
var alerts = [
  {
    name: 'backlog'
    text: 'Messages have waited for over two minutes.'
    severity: 2
    query: loadTextContent('../queries/alert-backlog.kql')
  }
  {
    name: 'throttling'
    text: 'A model or the search ranker is being throttled.'
    severity: 2
    query: loadTextContent('../queries/alert-throttling.kql')
  }
  {
    name: 'outage'
    text: 'Calls to the model fail or get no reply.'
    severity: 1
    query: loadTextContent('../queries/alert-outage.kql')
  }
  {
    name: 'unknown-write'
    text: 'Nobody knows whether an approved write happened.'
    severity: 1
    query: loadTextContent('../queries/alert-unknown.kql')
  }
  {
    name: 'audit-chain'
    text: 'The audit trail failed its check.'
    severity: 0
    query: loadTextContent('../queries/alert-audit.kql')
  }
]

resource workspace 'Microsoft.OperationalInsights/workspaces@2023-09-01' = {
  name: 'log-${suffix}'
  location: location
  tags: tags
  properties: { sku: { name: 'PerGB2018' }, retentionInDays: 90 }
}

resource insights 'Microsoft.Insights/components@2020-02-02' = {
  name: 'appi-${suffix}'
  location: location
  tags: tags
  kind: 'web'
  // With local authentication off, the connection string is only an address.
  properties: { Application_Type: 'web', WorkspaceResourceId: workspace.id, DisableLocalAuth: true }
}

resource publishing 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  scope: insights
  name: guid(insights.id, principalId, monitoringMetricsPublisher)
  properties: {
    principalId: principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', monitoringMetricsPublisher)
  }
}

var tiles = [
  for chart in charts: {
    type: 3
    name: chart.title
    content: {
      version: 'KqlItem/1.0'
      title: chart.title
      query: chart.query
      visualization: chart.as
      size: 0
      queryType: 0
      resourceType: 'microsoft.insights/components'
      timeContext: { durationMs: 30 * 24 * 60 * 60 * 1000 }
    }
  }
]

resource workbook 'Microsoft.Insights/workbooks@2023-06-01' = {
  name: guid(insights.id, 'workbook')
  location: location
  tags: tags
  kind: 'shared'
  properties: {
    displayName: 'Conserje'
    category: 'workbook'
    sourceId: insights.id
    serializedData: string({ version: 'Notebook/1.0', items: tiles, fallbackResourceIds: [insights.id] })
  }
}

resource operators 'Microsoft.Insights/actionGroups@2023-01-01' = {
  name: 'ag-${suffix}'
  location: 'global'
  tags: tags
  properties: {
    groupShortName: 'conserje'
    enabled: true
    emailReceivers: empty(alertEmail) ? [] : [{ name: 'operators', emailAddress: alertEmail }]
  }
}

resource rules 'Microsoft.Insights/scheduledQueryRules@2022-06-15' = [
  for alert in alerts: {
    name: 'conserje-${alert.name}'
    location: location
    tags: tags
    properties: {
      description: '${alert.text} See docs/operations.md.'
      enabled: true
      severity: alert.severity
      scopes: [insights.id]
      evaluationFrequency: 'PT5M'
      windowSize: 'PT15M'
      autoMitigate: true
      // A new workspace has no tables to check the query against.
      skipQueryValidation: true
      criteria: { allOf: [{ query: alert.query, timeAggregation: 'Count', operator: 'GreaterThan', threshold: 0 }] }
      actions: { actionGroups: [operators.id] }
    }
  }
]

output workspaceId string = workspace.id
output connection string = insights.properties.ConnectionString
