apiVersion: toolgrant/v1
kind: Boundary
metadata:
  name: payments
spec:
  paths: [teams/payments/]
  ceilings:
    - review: tracker
      tools: [get_issue, list_comments, add_comment]
      arguments:
        key: { glob: ["PAY-*"] }
      to: { groups: [corp:payments] }
    - review: code
      tools: [read_file]
      arguments:
        repository: { oneOf: [acme/checkout, acme/ledger, acme/invoices] }
        path: { path: { within: [src, docs], except: [src/fraud] } }
      to: { groups: [corp:payments] }
