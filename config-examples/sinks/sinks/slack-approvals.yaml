# Requests for approval, to the approvers' channel. The secret holds the webhook's whole URL.
apiVersion: toolgrant/v1
kind: Sink
metadata:
  name: slack-approvals
spec:
  urlSecret: { file: slack-approvals }
  origin: https://hooks.slack.com
  format: slack
  events: ["approval.*"]
  # For a team's own channel, only the requests that it may approve:
  # where: { approvers: [corp:leads] }
  # Everybody in the channel can read them. Without this line, they are shown only in the console.
  include: [arguments]
