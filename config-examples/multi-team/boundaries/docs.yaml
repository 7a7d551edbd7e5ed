apiVersion: toolgrant/v1
kind: Boundary
metadata:
  name: docs
spec:
  paths: [teams/docs/]
  ceilings:
    - review: web
      tools: [fetch_page]
      arguments:
        url: { url: { origins: ["https://handbook.acme.example", "https://docs.acme.example"] } }
      to: { everyone: true }
