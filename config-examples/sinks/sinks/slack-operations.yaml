# What the people who run toolgrant must act on, to their channel.
apiVersion: toolgrant/v1
kind: Sink
metadata:
  name: slack-operations
spec:
  urlSecret: { file: slack-operations }
  origin: https://hooks.slack.com
  format: slack
  events: [call.finished, "tool.*", "connector.*", "proposal.*", sync.stalled, "expiry.*", "hold.*"]
  where: { outcomes: [unresolved] }
