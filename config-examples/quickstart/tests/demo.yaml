# `toolgrant validate` runs this, with no server.
apiVersion: toolgrant/v1
kind: Test
metadata:
  name: demo
spec:
  caller: { subject: ana, groups: [demo] }
  allow:
    - { connector: everything, tool: echo, arguments: { message: hello } }
    - { connector: everything, tool: get-sum, arguments: { a: 2, b: 3 } }
  deny:
    - { connector: everything, tool: echo, arguments: { message: anything else } }
    - { connector: everything, tool: get-sum, arguments: { a: 2, b: 1000 } }
    - { connector: everything, tool: get-structured-content }
