# get-structured-content is reviewed but not granted, so nobody can list or call it.
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: demo
spec:
  review: everything
  pins:
    echo: sha256:e750986895fbecdbdd199c1b2f31a5e1d79c2a832c496ba42da47f524fb2baae
    get-sum: sha256:de89f03b975f8237d1bdc3051ef4c5139dccaa019a5232ca7eea0c5c5d5018a1
  tools:
    - name: echo
      arguments:
        message: { oneOf: [hello, goodbye] }
    - name: get-sum
      arguments:
        a: { min: 0, max: 100 }
        b: { min: 0, max: 100 }
  to:
    groups: [demo]
