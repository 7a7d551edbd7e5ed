apiVersion: toolgrant/v1
kind: Test
metadata:
  name: support-files-in-its-own-name
spec:
  caller: { subject: bo, groups: [support] }
  allow:
    - connector: tracker
      tool: create_issue
      arguments: { project: SUP, title: Charged twice, reporter: bo, labels: [billing] }
  deny:
    - connector: tracker
      tool: create_issue
      arguments: { project: SUP, title: Charged twice, reporter: ana }
    - connector: tracker
      tool: create_issue
      arguments: { project: SUP, title: Charged twice, reporter: bo, assignee: ana }
---
apiVersion: toolgrant/v1
kind: Test
metadata:
  name: the-triage-trial-ends
spec:
  caller: { subject: triage-bot, groups: [support] }
  at: 2099-04-01
  deny:
    - { connector: tracker, tool: get_issue, arguments: { key: SUP-1 } }
