apiVersion: apps/v1
kind: Deployment
metadata: { name: toolgrant-controller }
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: toolgrant-controller }
  template:
    metadata:
      labels: { app.kubernetes.io/name: toolgrant-controller }
    spec:
      automountServiceAccountToken: false
      # These would add variables that start with TOOLGRANT_.
      enableServiceLinks: false
      # The preStop pause, and then your longest callTime.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: toolgrant-controller }
      initContainers:
        - name: migrate
          image: toolgrant
          args: [migrate, --broker-role, toolgrant_broker, --controller-role, toolgrant_controller]
          env:
            - name: TOOLGRANT_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: toolgrant-database, key: owner }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      containers:
        - name: controller
          image: toolgrant
          args:
            [controller, --listen, "0.0.0.0:8080", --repo, "git@git.acme.example:acme/access.git", --propose]
          envFrom:
            - configMapRef: { name: toolgrant }
          env:
            - name: TOOLGRANT_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: toolgrant-database, key: controller }
            - { name: TOOLGRANT_SECRETS_DIR, value: /run/toolgrant/secrets }
            # For pull requests and commit statuses, add --forge to the arguments. See docs/forges.md.
            # - { name: TOOLGRANT_FORGE_URL, value: "https://git.acme.example" }
            - { name: TOOLGRANT_FORGE_TOKEN_FILE, value: /run/toolgrant/git/forge-token }
            - name: GIT_SSH_COMMAND
              value: ssh -i /run/toolgrant/git/identity -o UserKnownHostsFile=/run/toolgrant/git/known_hosts -o BatchMode=yes
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Lets the Ingress stop sending before SIGTERM makes the pod refuse.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: keyring, mountPath: /run/toolgrant/keyring, readOnly: true }
            - { name: secrets, mountPath: /run/toolgrant/secrets, readOnly: true }
            - { name: git, mountPath: /run/toolgrant/git, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # 288 is mode 0440.
        - name: keyring
          secret: { secretName: toolgrant-keyring, defaultMode: 288 }
        - name: secrets
          secret: { secretName: toolgrant-secrets, defaultMode: 288, optional: true }
        - name: git
          secret: { secretName: toolgrant-git, defaultMode: 288 }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: toolgrant-controller }
spec:
  selector: { app.kubernetes.io/name: toolgrant-controller }
  ports:
    - { name: http, port: 8080, targetPort: http }
