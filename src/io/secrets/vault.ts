// Reads secrets from HashiCorp Vault. These requests do not go through the network guard: the operator
// chooses Vault's address, and allowing that address in the guard would let Connectors reach it too.
import { readFile } from "node:fs/promises";
import { memoize } from "../../core/collections.ts";
import { codeOf } from "../../core/fault.ts";
import { isJsonObject, type JsonObject, objectOrEmpty, valueAt } from "../../core/json.ts";
import type { SecretProblem } from "./private-file.ts";
import type { VaultSettings } from "./vault-settings.ts";

type VaultResponse = { status: number; body: JsonObject };

/** What is kept between reads. */
interface VaultCache {
  login?: { token: string; at: number; lifetime: number };
  /**
   * The last failure to reach Vault, reused briefly so that a hung Vault costs one timeout, not one for each
   * secret.
   */
  outage?: { problem: SecretProblem; until: number };
}

const TIMEOUT_MS = 5_000;
/**
 * The least time between logins after a 403. A 403 may mean that the token was revoked, which a new login
 * fixes, but every login leaves a lease behind in Vault.
 */
const RELOGIN_PAUSE_MS = 60_000;

const cacheFor = memoize((_vault: VaultSettings): VaultCache => ({}));

function statusProblem(status: number): SecretProblem {
  const hint = status === 503 ? "Unseal it." : "Check TOOLGRANT_VAULT_ADDR, and Vault's own log.";
  return { problem: `cannot be read: Vault answered HTTP ${status}`, hint };
}

async function sendRequest(
  vault: VaultSettings,
  path: string,
  sent: { token: string } | { body: object },
): Promise<VaultResponse | SecretProblem> {
  const cache = cacheFor(vault);
  if (cache.outage && Date.now() < cache.outage.until) return cache.outage.problem;
  try {
    const response = await fetch(`${vault.address}/v1/${path}`, {
      ...("body" in sent && { method: "POST", body: JSON.stringify(sent.body) }),
      headers: {
        "x-vault-request": "true",
        ...("token" in sent && { "x-vault-token": sent.token }),
        ...(vault.namespace && { "x-vault-namespace": vault.namespace }),
      },
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const body: unknown = await response.json().catch(() => undefined);
    return { status: response.status, body: isJsonObject(body) ? body : {} };
  } catch (error) {
    const cause = (error instanceof Error && codeOf(error.cause)) || "no answer";
    const problem = {
      problem: `cannot be read: Vault cannot be reached (${cause})`,
      hint: "Check TOOLGRANT_VAULT_ADDR. A private CA goes in NODE_EXTRA_CA_CERTS.",
    };
    cache.outage = { problem, until: Date.now() + TIMEOUT_MS / 2 };
    return problem;
  }
}

/** The file is read every time, because Kubernetes and Vault Agent both replace it. */
async function readTokenFile(path: string): Promise<string | SecretProblem> {
  try {
    return (await readFile(path, "utf8")).trim();
  } catch (error) {
    return {
      problem: `cannot be read without ${path} (${codeOf(error)})`,
      hint: "Make that file readable, or correct TOOLGRANT_VAULT_TOKEN_FILE.",
    };
  }
}

async function getToken(vault: VaultSettings): Promise<string | SecretProblem> {
  const { auth } = vault;
  if ("token" in auth) return auth.token;
  const cache = cacheFor(vault);
  if (cache.login && Date.now() - cache.login.at < cache.login.lifetime / 2) return cache.login.token;
  const fileToken = await readTokenFile(auth.tokenFile);
  if (typeof fileToken !== "string" || auth.kubernetes === undefined) return fileToken;

  const { mount, role } = auth.kubernetes;
  const answer = await sendRequest(vault, `auth/${mount}/login`, { body: { role, jwt: fileToken } });
  if ("problem" in answer) return answer;
  const { client_token: token, lease_duration: seconds } = objectOrEmpty(answer.body.auth);
  if (typeof token === "string") {
    cache.login = { token, at: Date.now(), lifetime: Number(seconds) * 1000 || Infinity };
    return token;
  }
  if (answer.status >= 500) return statusProblem(answer.status);
  return {
    problem: `cannot be read: Vault refused the Kubernetes login (HTTP ${answer.status})`,
    hint: `Check that the role ${role} exists at auth/${mount}, and is bound to this service account.`,
  };
}

async function read(vault: VaultSettings, path: string): Promise<{ data: JsonObject } | SecretProblem> {
  const token = await getToken(vault);
  const answer = typeof token === "string" ? await sendRequest(vault, path, { token }) : token;
  if ("problem" in answer) return answer;
  if (answer.status === 200) return { data: objectOrEmpty(answer.body.data) };
  if (answer.status === 404)
    return { problem: "does not exist, or is deleted", hint: "Write it with `vault kv put`." };
  if (answer.status !== 403) return statusProblem(answer.status);
  const cache = cacheFor(vault);
  if (cache.login && Date.now() - cache.login.at > RELOGIN_PAUSE_MS) {
    delete cache.login;
    return read(vault, path);
  }
  return {
    problem: "cannot be read: Vault denied it",
    hint: "Check TOOLGRANT_VAULT_PREFIX, that the token has not expired, and that its policy may read there.",
  };
}

/**
 * Reads one field of the newest version of a secret. `path` is relative to the prefix. A problem never quotes
 * Vault's own error text.
 */
export async function readVaultField(
  vault: VaultSettings,
  path: string,
  key: string,
): Promise<string | SecretProblem> {
  if (!path.split("/").every((segment) => /^\w[\w.-]*$/.test(segment)))
    return { problem: "is not a plain path", hint: "Name a path below TOOLGRANT_VAULT_PREFIX." };

  // Ask Vault which part of the path is the mount, as its own command line does. The path alone does not show
  // it.
  const fullPath = `${vault.prefix}/${path}`;
  const mount = await read(vault, `sys/internal/ui/mounts/${fullPath}`);
  if ("problem" in mount) return mount;
  const mountPath = String(mount.data.path);
  if (
    mount.data.type !== "kv" ||
    valueAt(mount.data, ["options", "version"]) !== "2" ||
    !fullPath.startsWith(mountPath)
  ) {
    return {
      problem: "is not in a KV version 2 engine",
      hint: "Set TOOLGRANT_VAULT_PREFIX to a folder of one, as you would give it to `vault kv get`.",
    };
  }
  const secret = await read(vault, `${mountPath}data/${fullPath.slice(mountPath.length)}`);
  if ("problem" in secret) return secret;
  const value = valueAt(secret.data, ["data", key]);
  if (typeof value === "string") return value;
  return { problem: value === undefined ? "does not exist" : "is not text", hint: "Check `key`." };
}
