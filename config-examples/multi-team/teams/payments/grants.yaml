apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: payments-issues
  labels: { team: payments }
spec:
  review: tracker
  reviewDigest: sha256:e59951013657092aa2052ac4c324cf9efe85e7372fe77eb4974c0f064da6d4db
  tools:
    - get_issue
    - { name: list_comments, arguments: { limit: { min: 1, max: 50, optional: true } } }
    - add_comment
  arguments: # For every tool above.
    key: { glob: ["PAY-*"] }
  to: { groups: [payments] }
---
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: payments-code
  labels: { team: payments }
spec:
  review: code
  reviewDigest: sha256:9dabf773e4bb0ec8d2676c53d05101c2cca18410e9afd67f3a30191733c54c7d
  tools: [read_file]
  arguments:
    repository: { oneOf: [acme/checkout, acme/ledger] }
    path: { path: { within: [src, docs], except: [src/fraud] } }
  to: { groups: [payments] }
