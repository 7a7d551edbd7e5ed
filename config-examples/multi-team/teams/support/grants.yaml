apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: support-files-issues
  labels: { team: support }
spec:
  review: tracker
  reviewDigest: sha256:e59951013657092aa2052ac4c324cf9efe85e7372fe77eb4974c0f064da6d4db
  tools: [create_issue]
  arguments:
    project: { equals: SUP }
    reporter: { equals: "${subject}" } # Nobody files an issue in another's name.
    assignee: { absent: true }
    labels.*: { oneOf: [bug, billing, question], optional: true }
  to: { groups: [support] }
---
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: support-triage-trial
  description: A trial of the triage bot, which ends by itself.
  labels: { team: support }
spec:
  review: tracker
  reviewDigest: sha256:e59951013657092aa2052ac4c324cf9efe85e7372fe77eb4974c0f064da6d4db
  tools: [get_issue]
  arguments:
    key: { glob: ["SUP-*"] }
  to: { subjects: [triage-bot], groups: [support] } # Both must match.
  expires: 2099-03-31
