# Every record, to Datadog's logs intake. This is the host of the site US1.
apiVersion: toolgrant/v1
kind: Sink
metadata:
  name: datadog
spec:
  url: https://http-intake.logs.datadoghq.com/api/v2/logs?ddsource=toolgrant&service=toolgrant
  auth:
    type: header
    header: DD-API-KEY
    secret: { file: datadog-api-key }
