# PostgreSQL, a controller and two brokers on one host, behind Caddy. docs/deploying.md has the steps.
name: toolgrant

x-toolgrant: &toolgrant
  image: toolgrant:0.1.0
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *toolgrant
  restart: unless-stopped
  # Calls in flight get their longest callTime to finish.
  stop_grace_period: 45s
  depends_on:
    migrate: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s
    start_period: 60s

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      OWNER_PASSWORD: ${OWNER_PASSWORD:?}
      CONTROLLER_PASSWORD: ${CONTROLLER_PASSWORD:?}
      BROKER_PASSWORD: ${BROKER_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
      - ../roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    healthcheck:
      # Over TCP, which is closed while the image is still setting the database up.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s

  migrate:
    <<: *toolgrant
    command: [migrate, --broker-role, toolgrant_broker, --controller-role, toolgrant_controller]
    environment:
      TOOLGRANT_DATABASE_URL: postgres://toolgrant_owner:${OWNER_PASSWORD}@postgres/toolgrant
    depends_on:
      postgres: { condition: service_healthy }

  controller:
    <<: *server
    command: [controller, --listen, "0.0.0.0:8080", --repo, "${REPOSITORY:?}", --propose]
    environment:
      TOOLGRANT_DATABASE_URL: postgres://toolgrant_controller:${CONTROLLER_PASSWORD}@postgres/toolgrant
      TOOLGRANT_PUBLIC_URL: https://${DOMAIN:?}
      # Where Docker puts its networks. Only Caddy sends requests from there.
      TOOLGRANT_TRUSTED_PROXIES: &proxies 172.16.0.0/12,192.168.0.0/16
      TOOLGRANT_KEY_FILE: /run/toolgrant/keyring
      TOOLGRANT_SECRETS_DIR: /run/toolgrant/secrets
      # For pull requests and commit statuses, add --forge to the command. See docs/forges.md.
      # TOOLGRANT_FORGE_URL: https://git.acme.example
      TOOLGRANT_FORGE_TOKEN_FILE: /run/toolgrant/git/forge-token
      GIT_SSH_COMMAND: ssh -i /run/toolgrant/git/identity -o UserKnownHostsFile=/run/toolgrant/git/known_hosts -o BatchMode=yes
    volumes:
      - ./private/keyring:/run/toolgrant/keyring:ro
      - ./private/secrets:/run/toolgrant/secrets:ro
      - ./private/git:/run/toolgrant/git:ro

  broker:
    <<: *server
    command: [broker, --listen, "0.0.0.0:8080"]
    deploy: { replicas: 2 }
    environment:
      TOOLGRANT_DATABASE_URL: postgres://toolgrant_broker:${BROKER_PASSWORD}@postgres/toolgrant
      TOOLGRANT_PUBLIC_URL: https://${DOMAIN}
      TOOLGRANT_TRUSTED_PROXIES: *proxies
      TOOLGRANT_KEY_FILE: /run/toolgrant/keyring
    volumes:
      - ./private/keyring:/run/toolgrant/keyring:ro

  caddy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  database:
  certificates:
