apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: payments-issues
  labels: { team: payments }
spec:
  review: tracker
  pins:
    add_comment: sha256:1b827a97d526a978fc0bd3056829d7ffae02f8c3c05606882928b34df1dc6972
    get_issue: sha256:e2c2cd0e4a0d73413fde68fcd72ee10552231b0b8cc9c2a37061e78f94de5a18
    list_comments: sha256:00de21d32ad227ed5ccde948fb10587ad920bece485cfaa753fea6a25b9db9aa
  tools:
    - get_issue
    - { name: list_comments, arguments: { limit: { min: 1, max: 50, optional: true } } }
    - add_comment
  arguments: # For every tool above.
    key: { glob: ["PAY-*"] }
  to: { groups: [corp:payments] }
---
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: payments-code
  labels: { team: payments }
spec:
  review: code
  pins:
    read_file: sha256:18e81e903b27c2c4eb1d32905f5ab60c3f37684753b8c57e9665fc51f43d528a
  tools: [read_file]
  arguments:
    repository: { oneOf: [acme/checkout, acme/ledger] }
    path: { path: { within: [src, docs], except: [src/fraud] } }
  to: { groups: [corp:payments] }
