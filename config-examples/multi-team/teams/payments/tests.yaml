apiVersion: toolgrant/v1
kind: Test
metadata:
  name: payments-can-work
spec:
  caller: { subject: corp:ana, groups: [corp:payments] }
  allow:
    - { connector: tracker, tool: list_comments, arguments: { key: PAY-1 } }
    - { connector: tracker, tool: add_comment, arguments: { key: PAY-1, body: Fixed. } }
    - { connector: code, tool: read_file, arguments: { repository: acme/ledger, path: src/post.ts } }
