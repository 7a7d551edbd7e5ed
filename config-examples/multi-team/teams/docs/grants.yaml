# No pins: this Grant follows the Review as it changes.
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: everyone-reads-the-handbook
  labels: { team: docs }
spec:
  review: web
  tools: [fetch_page]
  arguments:
    url: { url: { origins: ["https://handbook.acme.example"] } }
  to: { everyone: true }
