# Two controllers and three brokers behind an Ingress. docs/deploying.md lists the Secrets to make first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: toolgrant
resources: [controller.yaml, broker.yaml, ingress.yaml]
images:
  - { name: toolgrant, newName: registry.acme.example/toolgrant, newTag: 0.1.0 }
configMapGenerator:
  - name: toolgrant
    literals:
      - TOOLGRANT_PUBLIC_URL=https://tools.acme.example
      - TOOLGRANT_KEY_FILE=/run/toolgrant/keyring/keys
      # For receipts to have the callers' addresses, name the network of your Ingress controller's pods.
      # - TOOLGRANT_TRUSTED_PROXIES=10.42.0.0/16
