# Its name is the prefix of its people's subjects and groups, as in corp:support.
apiVersion: toolgrant/v1
kind: Issuer
metadata:
  name: corp
spec:
  url: https://login.acme.example
  audience: toolgrant
  clientId: toolgrant
  claims: [email]
  signIn: {}
