"""What azd runs around provisioning and deploying. Each hook bears repeating, and needs only Python and `az`."""
