apiVersion: toolgrant/v1
kind: Test
metadata:
  name: support-files-in-its-own-name
spec:
  caller: { subject: corp:bo, groups: [corp:support], claims: { email: bo@acme.example } }
  allow:
    - connector: tracker
      tool: create_issue
      arguments: { project: SUP, title: Charged twice, reporter: bo@acme.example, labels: [billing] }
  deny:
    - connector: tracker
      tool: create_issue
      arguments: { project: SUP, title: Charged twice, reporter: ana@acme.example }
    - connector: tracker
      tool: create_issue
      arguments: { project: SUP, title: Charged twice, reporter: bo@acme.example, assignee: ana }
---
apiVersion: toolgrant/v1
kind: Test
metadata:
  name: the-triage-trial-ends
spec:
  caller: { subject: corp:triage-bot, groups: [corp:support] }
  at: 2099-04-01
  deny:
    - { connector: tracker, tool: get_issue, arguments: { key: SUP-1 } }
---
apiVersion: toolgrant/v1
kind: Test
metadata:
  name: a-lead-deletes-nothing-without-asking
spec:
  caller: { subject: corp:cy, groups: [corp:support-leads] }
  deny:
    - { connector: tracker, tool: delete_issue, arguments: { key: SUP-1 } }
---
apiVersion: toolgrant/v1
kind: Test
metadata:
  name: an-approved-lead-deletes-only-support-issues
spec:
  caller: { subject: corp:cy, groups: [corp:support-leads], approved: [support-deletes-spam] }
  allow:
    - { connector: tracker, tool: delete_issue, arguments: { key: SUP-1 } }
  deny:
    - { connector: tracker, tool: delete_issue, arguments: { key: PAY-1 } }
