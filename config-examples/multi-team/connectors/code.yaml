apiVersion: toolgrant/v1
kind: Connector
metadata:
  name: code
  description: Source repositories.
spec:
  url: https://mcp.code.example/mcp
  enabled: true
  auth:
    type: header
    header: X-Api-Key
    secret: { env: CODE }
    rotation: follow # A new key takes over once a discovery with it confirms the Review.
