# These definitions are stand-ins, so that the example validates offline. Until you have replaced them with
# the server's own, by `toolgrant review github --update-grants`, no call is let through.
apiVersion: toolgrant/v1
kind: Review
metadata:
  name: github
spec:
  connector: github
  url: https://api.githubcopilot.com/mcp/readonly
  credentialRevision: "1"
  discovery: sha256:576e3ef802de0ef2322f133b8e71cdb4da816ca3650449278c89e6cad73994d0
  onChange: block
  tools:
    get_file_contents:
      effect: read
      accept:
        - blob
        - resource_link
        - text
      digest: sha256:74a924d822f747e73079c605f5934bc1e0a49b15013e55aea0cabd52abb08269
      definition:
        description: Read a file or list a folder.
        inputSchema:
          type: object
          properties:
            owner:
              type: string
            path:
              type: string
            ref:
              type: string
            repo:
              type: string
            sha:
              type: string
          required:
            - owner
            - repo
    list_commits:
      effect: read
      accept:
        - text
      digest: sha256:b6b807f8bfa1b19bc394a9eb6e80bfe16615236306a9425dfff10df137443a27
      definition:
        description: List the commits of a branch.
        inputSchema:
          type: object
          properties:
            owner:
              type: string
            path:
              type: string
            repo:
              type: string
            sha:
              type: string
          required:
            - owner
            - repo
