apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: support-files-issues
  labels: { team: support }
spec:
  review: tracker
  pins:
    create_issue: sha256:77c0d3a81d131829b31daff1a466fe80d06b79e822dd0d75ff0f7cdd733d8352
  tools: [create_issue]
  arguments:
    project: { equals: SUP }
    reporter: { equals: "${claims.email}" } # Nobody files an issue in another's name.
    assignee: { absent: true }
    labels.*: { oneOf: [bug, billing, question], optional: true }
  to: { groups: [corp:support] }
---
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: support-triage-trial
  description: A trial of the triage bot, which ends by itself.
  labels: { team: support }
spec:
  review: tracker
  pins:
    get_issue: sha256:e2c2cd0e4a0d73413fde68fcd72ee10552231b0b8cc9c2a37061e78f94de5a18
  tools: [get_issue]
  arguments:
    key: { glob: ["SUP-*"] }
  to: { subjects: [corp:triage-bot], groups: [corp:support] } # Both must match.
  expires: 2099-03-31
---
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: support-deletes-spam
  description: A lead asks with `toolgrant request support-deletes-spam --for 30m --reason TEXT`.
  labels: { team: support }
spec:
  review: tracker
  pins:
    delete_issue: sha256:ebcd7347975f93dbc30505e3e32e862eaa34139c5424ebdaa7fbb601ff6fae24
  tools: [delete_issue]
  arguments:
    key: { glob: ["SUP-*"] }
  to: { groups: [corp:support-leads] } # Who may ask.
  onRequest: { by: [corp:security], for: 1h } # Who decides, and the longest time.
