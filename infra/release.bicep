// The containers of one image. The postpublish hook deploys the setup stage and runs its job; azd then deploys the rest.
param location string = resourceGroup().location
param environmentName string
@allowed(['setup', 'serve'])
param stage string
param image string
param environmentId string
param identityId string
param setupIdentityId string
param setupArguments string[]
param env { name: string, value: string?, secretRef: string? }[]
param secrets { name: string, keyVaultUrl: string, identity: string }[]
param hrServer bool
@minValue(1)
param minReplicas int
@minValue(1)
param maxReplicas int

var tags = { 'azd-env-name': environmentName }
var port = 8000
var registries = [{ server: split(image, '/')[0], identity: identityId }]
var identity = { type: 'UserAssigned', userAssignedIdentities: { '${identityId}': {} } }
var small = { image: image, env: env, resources: { cpu: json('0.5'), memory: '1Gi' } }

// Its name is part of the address that the bot and the app registration were given.
resource app 'Microsoft.App/containerApps@2024-03-01' = if (stage == 'serve') {
  name: 'conserje'
  location: location
  tags: union(tags, { 'azd-service-name': 'app' })
  identity: identity
  properties: {
    environmentId: environmentId
    workloadProfileName: 'Consumption'
    configuration: {
      activeRevisionsMode: 'Single'
      ingress: { external: true, targetPort: port, allowInsecure: false }
      registries: registries
      secrets: secrets
    }
    template: {
      terminationGracePeriodSeconds: 45
      containers: [
        {
          name: 'conserje'
          image: image
          env: env
          resources: { cpu: 1, memory: '2Gi' }
          probes: [
            { type: 'Startup', httpGet: { path: '/healthz', port: port }, periodSeconds: 12, failureThreshold: 10 }
            { type: 'Liveness', httpGet: { path: '/healthz', port: port }, periodSeconds: 30, timeoutSeconds: 10 }
            { type: 'Readiness', httpGet: { path: '/readyz', port: port }, periodSeconds: 10, timeoutSeconds: 5 }
          ]
        }
      ]
      // Never none: Teams gives up on a cold start, and replicas also work the queue.
      scale: {
        minReplicas: minReplicas
        maxReplicas: maxReplicas
        rules: [
          { name: 'requests', http: { metadata: { concurrentRequests: '20' } } }
          { name: 'cpu', custom: { type: 'cpu', metadata: { type: 'Utilization', value: '60' } } }
        ]
      }
    }
  }
}

resource hr 'Microsoft.App/containerApps@2024-03-01' = if (stage == 'serve' && hrServer) {
  name: 'conserje-hr'
  location: location
  tags: tags
  identity: identity
  properties: {
    environmentId: environmentId
    workloadProfileName: 'Consumption'
    configuration: {
      activeRevisionsMode: 'Single'
      ingress: { external: false, targetPort: port, allowInsecure: false }
      registries: registries
      secrets: secrets
    }
    template: {
      containers: [
        union(small, {
          name: 'hr'
          command: ['conserje', 'hr', 'serve', '--host', '0.0.0.0', '--port', string(port)]
          probes: [
            { type: 'Startup', httpGet: { path: '/healthz', port: port }, periodSeconds: 12, failureThreshold: 10 }
            { type: 'Liveness', httpGet: { path: '/healthz', port: port }, periodSeconds: 30, timeoutSeconds: 10 }
          ]
        })
      ]
      scale: { minReplicas: 1, maxReplicas: 2 }
    }
  }
}

resource auditCheck 'Microsoft.App/jobs@2024-03-01' = if (stage == 'serve') {
  name: 'conserje-audit'
  location: location
  tags: tags
  identity: identity
  properties: {
    environmentId: environmentId
    workloadProfileName: 'Consumption'
    configuration: {
      triggerType: 'Schedule'
      scheduleTriggerConfig: { cronExpression: '30 2 * * *', parallelism: 1, replicaCompletionCount: 1 }
      replicaTimeout: 3600
      replicaRetryLimit: 0
      registries: registries
      secrets: secrets
    }
    template: { containers: [union(small, { name: 'audit', command: ['conserje', 'audit', 'verify'] })] }
  }
}

resource setup 'Microsoft.App/jobs@2024-03-01' = if (stage == 'setup') {
  name: 'conserje-setup'
  location: location
  tags: tags
  identity: { type: 'UserAssigned', userAssignedIdentities: { '${identityId}': {}, '${setupIdentityId}': {} } }
  properties: {
    environmentId: environmentId
    workloadProfileName: 'Consumption'
    configuration: {
      triggerType: 'Manual'
      manualTriggerConfig: { parallelism: 1, replicaCompletionCount: 1 }
      replicaTimeout: 600
      // A new role assignment takes some minutes to hold everywhere.
      replicaRetryLimit: 2
      registries: registries
      secrets: secrets
    }
    template: {
      containers: [union(small, { name: 'setup', command: concat(['conserje', 'migrate'], setupArguments) })]
    }
  }
}
