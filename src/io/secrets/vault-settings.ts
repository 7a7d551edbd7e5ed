import { resolve } from "node:path";
import { Fault } from "../../core/fault.ts";
import { parseServiceUrl } from "../http/service-url.ts";
import type { SettingName } from "../setting-list.ts";

export interface VaultSettings {
  address: string;
  /** The mount and a folder in it, with no slash at either end. */
  prefix: string;
  namespace: string | undefined;
  /** With `kubernetes`, `tokenFile` holds the service account's token. Otherwise it holds a Vault token. */
  auth: { token: string } | { tokenFile: string; kubernetes?: { mount: string; role: string } };
}

/** Returns the value of `TOOLGRANT_<name>`. */
type ReadSetting = (name: SettingName) => string | undefined;

const SERVICE_ACCOUNT_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token";

function invalid(message: string, hint: string): Fault {
  return new Fault("invalid_setting", message, hint);
}

function parseVaultPath(name: string, value: string | undefined, example: string): string {
  const path = value?.replace(/^\/|\/$/g, "");
  if (path?.split("/").every((segment) => /^\w[\w.-]*$/.test(segment))) return path;
  const problem = value === undefined ? "is not set" : "is not a plain path";
  throw invalid(`TOOLGRANT_${name} ${problem}.`, `Set it to a path in Vault, such as ${example}.`);
}

function readVaultAuth(text: ReadSetting, cwd: string): VaultSettings["auth"] {
  const [token, file, role] = (["VAULT_TOKEN", "VAULT_TOKEN_FILE", "VAULT_ROLE"] as const).map(text);
  if (token !== undefined && (file ?? role) === undefined) return { token: token.trim() };
  if (token === undefined && role !== undefined) {
    const mount = parseVaultPath("VAULT_AUTH_MOUNT", text("VAULT_AUTH_MOUNT") ?? "kubernetes", "kubernetes");
    return { tokenFile: resolve(cwd, file ?? SERVICE_ACCOUNT_TOKEN), kubernetes: { mount, role } };
  }
  if (token === undefined && file !== undefined) return { tokenFile: resolve(cwd, file) };
  throw invalid(
    `TOOLGRANT_VAULT_ADDR is set, with ${token ? "more than one" : "no"} way to sign in.`,
    "Set TOOLGRANT_VAULT_TOKEN, TOOLGRANT_VAULT_TOKEN_FILE or, for Kubernetes auth, TOOLGRANT_VAULT_ROLE.",
  );
}

/**
 * Undefined if Vault is not configured. No error quotes a value, because a token is easily pasted into the
 * wrong variable.
 */
export function readVaultSettings(text: ReadSetting, cwd: string): VaultSettings | undefined {
  const address = text("VAULT_ADDR");
  if (address === undefined) return undefined;
  return {
    address: parseServiceUrl(
      "TOOLGRANT_VAULT_ADDR",
      address,
      "https://vault.example:8200",
      text("ALLOW_HTTP") === "true",
    ),
    prefix: parseVaultPath("VAULT_PREFIX", text("VAULT_PREFIX"), "secret/toolgrant"),
    namespace: text("VAULT_NAMESPACE"),
    auth: readVaultAuth(text, cwd),
  };
}
