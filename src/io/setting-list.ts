/** Every `TOOLGRANT_` variable: its meaning and its default, in Markdown. The manual's table is made from this. */
export const SETTINGS = {
  DATABASE_URL: ["The URL of the PostgreSQL database.", "the embedded database"],
  DATABASE_POOLER: [
    "Set it to `true` behind a [pooler](operations.md#poolers) that toolgrant does not recognise by itself.",
    "`false`",
  ],
  HOME: [
    "The directory of the embedded database, its key file, and your [sign-in](#signing-in).",
    "`toolgrant` in `XDG_STATE_HOME`, or in `~/.local/state`",
  ],
  KEY_FILE: ["The [file of keys](credentials.md#the-key-file) that encrypt stored credentials."],
  SECRETS_DIR: ["The directory of the files that `secret: { file }` names."],
  SECRET_X: ["The value of `secret: { env: X }`."],
  VAULT_ADDR: ["The URL of [Vault](credentials.md#vault), for `secret: { vault, key }`."],
  VAULT_PREFIX: ["The KV version 2 folder that manifests' Vault paths are relative to."],
  VAULT_TOKEN: ["A Vault token."],
  VAULT_TOKEN_FILE: [
    "A file that holds the Vault token.",
    "with a Vault role, the pod's service account token",
  ],
  VAULT_ROLE: ["The role for Vault's Kubernetes auth."],
  VAULT_AUTH_MOUNT: ["The mount path of Vault's Kubernetes auth.", "`kubernetes`"],
  VAULT_NAMESPACE: ["The Vault namespace."],
  TEMPLATES_DIR: [
    "A directory of [templates](templates.md#writing-a-template) that add to or replace the shipped ones.",
  ],
  STRICT: ["Turns [the strict profile](templates.md#the-strict-profile) on.", "`false`"],
  ALLOW_NETWORKS: [
    "[Private addresses](credentials.md#the-network-guard) that toolgrant may connect to, comma-separated.",
  ],
  ALLOW_HTTP: ["Whether upstreams, Issuers, Vault and the forge may use plain HTTP.", "`false`"],
  EGRESS_PROXY: [
    "A [proxy](credentials.md#an-egress-proxy) for every connection of the network guard, and for the forge.",
  ],
  ALLOW_ORIGINS: ["Browser origins that may reach `/mcp`, besides loopback and the public URL."],
  TRUSTED_PROXIES: [
    "The addresses or CIDRs of the proxies whose `X-Forwarded-For` counts for a [receipt's](broker.md#receipts) `address`, comma-separated.",
  ],
  PUBLIC_URL: ["The server's URL as clients see it. [Signing in](sign-in.md) needs it."],
  ADMIN_GROUPS: ["Groups whose members are [administrators](identity.md#administrators), comma-separated."],
  URL: [
    "A [server](api.md#the-command-line) that commands use in place of the database.",
    "the one that you signed in to",
  ],
  TOKEN: [
    "The token that commands send to a server. When commands open the database directly, only `call`, `check`, `ask`, `run`, `campaign`, `approvals`, `connections` and `whoami` use it.",
    "that of your sign-in",
  ],
  RECORD: [
    "`arguments`, `results` or both: what [receipts](broker.md#receipts) keep in addition to the default.",
  ],
  KEEP: [
    "How long the audit trail is kept, such as `400d`. The controller [prunes](audit.md#pruning) what is older.",
    "for ever",
  ],
  MODEL_URL: ["The OpenAI-compatible endpoint for [`ask` and the chat](ask.md)."],
  MODEL_KEY: ["The API key for that endpoint."],
  MODEL: ["The model's name."],
  MODEL_TIMEOUT: ["How long the model may send nothing for, up to `5m`.", "`3m`"],
  TOOL_ROUNDS: ["Overrides every Connector's budget of [tool rounds](ask.md#tool-rounds)."],
  WEBHOOK_SECRET: ["The secret of the [webhook](controller.md#webhook). Setting it turns the webhook on."],
  FORGE_TOKEN_FILE: [
    "The file that holds the token for [`--forge`](forges.md). It is read for each request.",
  ],
  FORGE_URL: ["The address of a self-hosted [forge](forges.md#the-address).", "that of the public service"],
  CALLS_PER_CALLER: ["The limit on calls in flight for one subject on one broker.", "`256`"],
  CALLS_PER_BROKER: ["The limit on calls in flight on one broker.", "`4096`"],
  LOG_LEVEL: ["`debug`, `info`, `warn`, `error` or `silent`.", "`info`"],
} satisfies Record<string, [meaning: string, fallback?: string]>;

export type SettingName = keyof typeof SETTINGS | `SECRET_${string}`;
