"""Mail, calendar and colleagues, on the local office or on Microsoft Graph."""
