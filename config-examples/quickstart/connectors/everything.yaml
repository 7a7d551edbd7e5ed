# @modelcontextprotocol/server-everything on its default port. It is plain HTTP on loopback, so toolgrant
# needs TOOLGRANT_ALLOW_HTTP=true and TOOLGRANT_ALLOW_NETWORKS=127.0.0.1/32 to reach it.
apiVersion: toolgrant/v1
kind: Connector
metadata:
  name: everything
spec:
  url: http://127.0.0.1:3001/mcp
  enabled: true
