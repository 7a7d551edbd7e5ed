# Every record, to Splunk's HTTP Event Collector. Install ../splunk/props.conf first.
apiVersion: toolgrant/v1
kind: Sink
metadata:
  name: splunk
spec:
  # The path must end in /raw. The channel is any GUID of your own, such as one from `uuidgen`.
  url: https://splunk.acme.example:8088/services/collector/raw?sourcetype=toolgrant:record&channel=6f1d0c52-8a47-4b39-9e15-2c7b3d90a4e8
  auth:
    type: bearer
    scheme: Splunk
    secret: { file: splunk-token }
