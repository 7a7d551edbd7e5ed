# get-structured-content is reviewed but not granted, so nobody can list or call it.
apiVersion: toolgrant/v1
kind: Grant
metadata:
  name: demo
spec:
  review: everything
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
