// The app's settings, from azd's environment: main.bicep's outputs, and what the operator set with `azd env set`.
using 'release.bicep'

var domain = readEnvironmentVariable('APP_DOMAIN')
var identity = readEnvironmentVariable('APP_IDENTITY_ID')
var vault = readEnvironmentVariable('VAULT_URL')
var appId = readEnvironmentVariable('APP_CLIENT_ID')
var shippedHr = toLower(readEnvironmentVariable('HR_SERVER', 'false')) == 'true'
var hrUrl = shippedHr ? 'https://conserje-hr.internal.${domain}/mcp' : readEnvironmentVariable('CONSERJE_HR_URL', '')
var restoredHost = readEnvironmentVariable('RESTORED_DATABASE_HOST', '')
var databaseHost = empty(restoredHost) ? readEnvironmentVariable('DATABASE_HOST') : restoredHost
var chat = readEnvironmentVariable('CHAT_DEPLOYMENT')
var effort = readEnvironmentVariable('CONSERJE_REASONING_EFFORT', '')
// Recent models take function tools only at the effort none, which earlier ones do not know.
var leastEffort = contains(['gpt-5', 'gpt-5-mini', 'gpt-5-nano'], chat)
  ? 'minimal'
  : startsWith(chat, 'gpt-4') || startsWith(chat, 'o') ? 'default' : 'none'
var tls = 'sslmode=verify-full&sslrootcert=/etc/ssl/certs/ca-certificates.crt'

param environmentName = readEnvironmentVariable('AZURE_ENV_NAME')
param stage = readEnvironmentVariable('RELEASE_STAGE', 'serve')
param image = readEnvironmentVariable('SERVICE_APP_IMAGE_NAME')
param environmentId = readEnvironmentVariable('APP_ENVIRONMENT_ID')
param identityId = identity
param setupIdentityId = readEnvironmentVariable('SETUP_IDENTITY_ID')
param hrServer = shippedHr
param minReplicas = int(readEnvironmentVariable('MIN_REPLICAS', '1'))
param maxReplicas = int(readEnvironmentVariable('MAX_REPLICAS', '10'))

param setupArguments = [
  '--administrator=${readEnvironmentVariable('SETUP_NAME')}'
  '--administrator-identity=${readEnvironmentVariable('SETUP_CLIENT_ID')}'
  '--principal=${readEnvironmentVariable('APP_PRINCIPAL_ID')}'
]

// Their values are in the vault, where CONSERJE_TOKEN_KEY is conserje-token-key.
var vaulted = union(
  ['CONSERJE_TOKEN_KEY'],
  empty(hrUrl) ? [] : ['CONSERJE_HR_SECRET'],
  filter(split(replace(readEnvironmentVariable('VAULT_SETTINGS', ''), ' ', ''), ','), name => !empty(name))
)

var provisioned = {
  CONSERJE_AZURE_IDENTITY: appId
  CONSERJE_DATABASE_URL: 'postgresql://conserje@${databaseHost}/conserje?${tls}'
  CONSERJE_FOUNDRY_ENDPOINT: readEnvironmentVariable('FOUNDRY_ENDPOINT')
  CONSERJE_MODEL: chat
  CONSERJE_SUPERVISOR_MODEL: readEnvironmentVariable('SUPERVISOR_DEPLOYMENT', '')
  CONSERJE_JUDGE_MODEL: readEnvironmentVariable('JUDGE_DEPLOYMENT', '')
  CONSERJE_EMBEDDING_MODEL: readEnvironmentVariable('EMBEDDING_DEPLOYMENT')
  CONSERJE_OCR_ENDPOINT: readEnvironmentVariable('OCR_ENDPOINT', '')
  CONSERJE_SEARCH_ENDPOINT: readEnvironmentVariable('SEARCH_ENDPOINT', '')
  CONSERJE_SEARCH_SEMANTIC: readEnvironmentVariable('SEARCH_SEMANTIC')
  CONSERJE_INSIGHTS_CONNECTION: readEnvironmentVariable('INSIGHTS_CONNECTION')
  CONSERJE_TENANT_ID: readEnvironmentVariable('AZURE_TENANT_ID')
  CONSERJE_CLIENT_ID: readEnvironmentVariable('CONSERJE_CLIENT_ID')
  CONSERJE_PUBLIC_URL: 'https://conserje.${domain}'
  CONSERJE_TEAMS_APP_ID: appId
  CONSERJE_TEAMS_CONNECTION: readEnvironmentVariable('BOT_CONNECTION')
  CONSERJE_HR_URL: hrUrl
  CONSERJE_SAMPLE: readEnvironmentVariable('SAMPLE_COMPANY', 'false')
  CONSERJE_REASONING_EFFORT: empty(effort) ? leastEffort : effort
}

// These pass through under their own names.
var chosen = {
  CONSERJE_OPERATORS: readEnvironmentVariable('CONSERJE_OPERATORS', '')
  CONSERJE_AUDITORS: readEnvironmentVariable('CONSERJE_AUDITORS', '')
  CONSERJE_PILOT: readEnvironmentVariable('CONSERJE_PILOT', '')
  CONSERJE_GROUPS: readEnvironmentVariable('CONSERJE_GROUPS', '')
  CONSERJE_ENROL: readEnvironmentVariable('CONSERJE_ENROL', '')
  CONSERJE_USER_CLAIM: readEnvironmentVariable('CONSERJE_USER_CLAIM', '')
  CONSERJE_PRICES: readEnvironmentVariable('CONSERJE_PRICES', '')
  CONSERJE_PROFILE: readEnvironmentVariable('CONSERJE_PROFILE', '')
  CONSERJE_TEAM: readEnvironmentVariable('CONSERJE_TEAM', '')
  CONSERJE_WRITES: readEnvironmentVariable('CONSERJE_WRITES', '')
  CONSERJE_PROPOSAL_DAYS: readEnvironmentVariable('CONSERJE_PROPOSAL_DAYS', '')
  CONSERJE_RETENTION_DAYS: readEnvironmentVariable('CONSERJE_RETENTION_DAYS', '')
  CONSERJE_SHARE_GAPS: readEnvironmentVariable('CONSERJE_SHARE_GAPS', '')
  CONSERJE_GAP_SIMILARITY: readEnvironmentVariable('CONSERJE_GAP_SIMILARITY', '')
  CONSERJE_TELEMETRY_CONTENT: readEnvironmentVariable('CONSERJE_TELEMETRY_CONTENT', '')
  CONSERJE_SEARCH_INDEX: readEnvironmentVariable('CONSERJE_SEARCH_INDEX', '')
  CONSERJE_DATA_URL: readEnvironmentVariable('CONSERJE_DATA_URL', '')
  CONSERJE_DATA_SHARED: readEnvironmentVariable('CONSERJE_DATA_SHARED', '')
  CONSERJE_DATA_CATALOG: readEnvironmentVariable('CONSERJE_DATA_CATALOG', '')
  CONSERJE_DATA_SECONDS: readEnvironmentVariable('CONSERJE_DATA_SECONDS', '')
  CONSERJE_DATA_ROWS: readEnvironmentVariable('CONSERJE_DATA_ROWS', '')
  CONSERJE_HR_RULES: readEnvironmentVariable('CONSERJE_HR_RULES', '')
  CONSERJE_EXTERNAL_RECIPIENTS: readEnvironmentVariable('CONSERJE_EXTERNAL_RECIPIENTS', '')
  CONSERJE_COMPANY_DOMAINS: readEnvironmentVariable('CONSERJE_COMPANY_DOMAINS', '')
  CONSERJE_ROOMS: readEnvironmentVariable('CONSERJE_ROOMS', '')
  CONSERJE_REQUESTS_PER_MINUTE: readEnvironmentVariable('CONSERJE_REQUESTS_PER_MINUTE', '')
  CONSERJE_USER_DAILY_TOKENS: readEnvironmentVariable('CONSERJE_USER_DAILY_TOKENS', '')
  CONSERJE_DAILY_TOKENS: readEnvironmentVariable('CONSERJE_DAILY_TOKENS', '')
  CONSERJE_WORKERS: readEnvironmentVariable('CONSERJE_WORKERS', '')
  CONSERJE_MAX_QUEUED: readEnvironmentVariable('CONSERJE_MAX_QUEUED', '')
}

var given = filter(items(union(provisioned, chosen)), setting => !empty(setting.value) && !contains(vaulted, setting.key))
var references = map(vaulted, name => { name: name, secretRef: toLower(replace(name, '_', '-')) })

param env = concat(map(given, setting => { name: setting.key, value: setting.value }), references)
param secrets = map(references, variable => {
  name: variable.secretRef
  keyVaultUrl: '${vault}secrets/${variable.secretRef}'
  identity: identity
})
