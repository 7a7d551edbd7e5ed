// Vault's address is the operator's own choice, so it is not behind the network guard: opening the guard
// for it would open it to Connectors too.
import { readFile } from "node:fs/promises";
import { objectOrEmpty } from "../../core/catalog/values.ts";
import { codeOf } from "../../core/fault.ts";
import { isJsonObject, type JsonObject, valueAt } from "../../core/json.ts";
import { memoize } from "../../core/memoize.ts";
import type { Refusal } from "./private-file.ts";
import type { VaultSettings } from "./vault-settings.ts";

type Answer = { status: number; body: JsonObject };

/** What is kept between reads. */
interface Memory {
  login?: { token: string; at: number; lifetime: number };
  /** So that a Vault which hangs costs one time-out, and not one for each secret. */
  outage?: { refusal: Refusal; until: number };
}

const TIME_LIMIT = 5_000;
/** A refusal may mean that the token was revoked, but each login leaves a lease behind. */
const RELOGIN_PAUSE = 60_000;

const memoryOf = memoize((_vault: VaultSettings): Memory => ({}));

function unanswered(status: number): Refusal {
  const hint = status === 503 ? "Unseal it." : "Check TOOLGRANT_VAULT_ADDR, and Vault's own log.";
  return { problem: `cannot be read: Vault answered HTTP ${status}`, hint };
}

async function ask(
  vault: VaultSettings,
  path: string,
  sent: { token: string } | { body: object },
): Promise<Answer | Refusal> {
  const memory = memoryOf(vault);
  if (memory.outage && Date.now() < memory.outage.until) return memory.outage.refusal;
  try {
    const response = await fetch(`${vault.address}/v1/${path}`, {
      ...("body" in sent && { method: "POST", body: JSON.stringify(sent.body) }),
      headers: {
        "x-vault-request": "true",
        ...("token" in sent && { "x-vault-token": sent.token }),
        ...(vault.namespace && { "x-vault-namespace": vault.namespace }),
      },
      redirect: "manual",
      signal: AbortSignal.timeout(TIME_LIMIT),
    });
    const body: unknown = await response.json().catch(() => undefined);
    return { status: response.status, body: isJsonObject(body) ? body : {} };
  } catch (error) {
    const cause = (error instanceof Error && codeOf(error.cause)) || "no answer";
    const refusal = {
      problem: `cannot be read: Vault cannot be reached (${cause})`,
      hint: "Check TOOLGRANT_VAULT_ADDR. A private CA goes in NODE_EXTRA_CA_CERTS.",
    };
    memory.outage = { refusal, until: Date.now() + TIME_LIMIT / 2 };
    return refusal;
  }
}

/** Read each time: Kubernetes and Vault Agent both replace these files. */
async function tokenIn(path: string): Promise<string | Refusal> {
  try {
    return (await readFile(path, "utf8")).trim();
  } catch (error) {
    return {
      problem: `cannot be read without ${path} (${codeOf(error)})`,
      hint: "Make that file readable, or correct TOOLGRANT_VAULT_TOKEN_FILE.",
    };
  }
}

async function tokenFor(vault: VaultSettings): Promise<string | Refusal> {
  const { auth } = vault;
  if ("token" in auth) return auth.token;
  const memory = memoryOf(vault);
  if (memory.login && Date.now() - memory.login.at < memory.login.lifetime / 2) return memory.login.token;
  const held = await tokenIn(auth.tokenFile);
  if (typeof held !== "string" || auth.kubernetes === undefined) return held;

  const { mount, role } = auth.kubernetes;
  const answer = await ask(vault, `auth/${mount}/login`, { body: { role, jwt: held } });
  if ("problem" in answer) return answer;
  const { client_token: token, lease_duration: seconds } = objectOrEmpty(answer.body.auth);
  if (typeof token === "string") {
    memory.login = { token, at: Date.now(), lifetime: Number(seconds) * 1000 || Infinity };
    return token;
  }
  if (answer.status >= 500) return unanswered(answer.status);
  return {
    problem: `cannot be read: Vault refused the Kubernetes login (HTTP ${answer.status})`,
    hint: `Check that the role ${role} exists at auth/${mount}, and is bound to this service account.`,
  };
}

async function read(vault: VaultSettings, path: string): Promise<{ data: JsonObject } | Refusal> {
  const token = await tokenFor(vault);
  const answer = typeof token === "string" ? await ask(vault, path, { token }) : token;
  if ("problem" in answer) return answer;
  if (answer.status === 200) return { data: objectOrEmpty(answer.body.data) };
  if (answer.status === 404)
    return { problem: "does not exist, or is deleted", hint: "Write it with `vault kv put`." };
  if (answer.status !== 403) return unanswered(answer.status);
  const memory = memoryOf(vault);
  if (memory.login && Date.now() - memory.login.at > RELOGIN_PAUSE) {
    delete memory.login;
    return read(vault, path);
  }
  return {
    problem: "cannot be read: Vault denied it",
    hint: "Check TOOLGRANT_VAULT_PREFIX, that the token has not expired, and that its policy may read there.",
  };
}

/** One field of the newest version of a secret. `path` is below the prefix. Vault's own words are never repeated. */
export async function readVaultField(
  vault: VaultSettings,
  path: string,
  key: string,
): Promise<string | Refusal> {
  if (!path.split("/").every((segment) => /^\w[\w.-]*$/.test(segment)))
    return { problem: "is not a plain path", hint: "Name a path below TOOLGRANT_VAULT_PREFIX." };

  // Only Vault knows where the mount's name ends. Its own command line asks the same way.
  const whole = `${vault.prefix}/${path}`;
  const mount = await read(vault, `sys/internal/ui/mounts/${whole}`);
  if ("problem" in mount) return mount;
  const at = String(mount.data.path);
  if (
    mount.data.type !== "kv" ||
    valueAt(mount.data, ["options", "version"]) !== "2" ||
    !whole.startsWith(at)
  ) {
    return {
      problem: "is not in a KV version 2 engine",
      hint: "Set TOOLGRANT_VAULT_PREFIX to a folder of one, as you would give it to `vault kv get`.",
    };
  }
  const secret = await read(vault, `${at}data/${whole.slice(at.length)}`);
  if ("problem" in secret) return secret;
  const value = valueAt(secret.data, ["data", key]);
  if (typeof value === "string") return value;
  return { problem: value === undefined ? "does not exist" : "is not text", hint: "Check `key`." };
}
