apiVersion: toolgrant/v1
kind: Connector
metadata:
  name: web
  description: Fetches pages.
spec:
  url: https://mcp.web.example/mcp
  enabled: true
  limits: { callTime: 2m, silenceTime: 1m }
