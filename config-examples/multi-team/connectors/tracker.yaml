apiVersion: toolgrant/v1
kind: Connector
metadata:
  name: tracker
  description: The issue tracker.
spec:
  url: https://mcp.tracker.example/mcp
  enabled: true
  auth:
    type: bearer
    secret: { file: tracker }
    revision: "2026-12"
  headers: { X-Tenant: acme }
  discovery: { every: 24h }
