// Reads the secret that a manifest refers to: from a file, an environment variable or Vault.
import { existsSync, realpathSync, type Stats, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { Fault } from "../../core/fault.ts";
import type { SecretRef } from "../../core/manifest/manifest.ts";
import { escapeLine, quoted } from "../../core/text/escape.ts";
import type { Settings } from "../settings.ts";
import { keyFilePath } from "./key-file.ts";
import {
  MAX_SECRET_BYTES,
  type PrivateFile,
  readPrivateFile,
  type SecretProblem,
  unreadableProblem,
} from "./private-file.ts";
import { readVaultField } from "./vault.ts";

type SecretSettings = Pick<
  Settings,
  "secretsDir" | "secretFromEnv" | "vault" | "keyFile" | "forgeTokenFile" | "home"
>;

/** A read is retried because Kubernetes updates a mount by swapping a symlink and deleting its old target. */
const MAX_READ_ATTEMPTS = 3;

const NO_VAULT: SecretProblem = {
  problem: "cannot be read: TOOLGRANT_VAULT_ADDR is not set",
  hint: "Set it, TOOLGRANT_VAULT_PREFIX, and TOOLGRANT_VAULT_TOKEN or TOOLGRANT_VAULT_ROLE.",
};

/**
 * Throws the Fault `secret_unavailable`. If `configDir` is given, a secret file must not be inside that
 * directory's git work tree, where it could be committed.
 */
export async function readSecret(
  ref: SecretRef,
  settings: SecretSettings,
  configDir: string | undefined,
): Promise<string> {
  const [subject, found] = await lookUp(ref, settings, configDir);
  const secret = typeof found === "string" ? asHeaderValue(found) : found;
  if (typeof secret === "string") return secret;
  throw new Fault("secret_unavailable", `${escapeLine(subject)} ${secret.problem}.`, secret.hint);
}

/**
 * The secret files and variables that `readSecret` would accept, so never the key file. Secrets in Vault are
 * not listed.
 */
export async function listSecrets(settings: Settings, configDir: string | undefined): Promise<SecretRef[]> {
  const { secretsDir, secretNames } = settings;
  const files = secretsDir === undefined ? [] : await readdir(secretsDir).catch(() => []);
  const usable: SecretRef[] = [];
  for (const ref of [...files.sort().map((file) => ({ file })), ...secretNames.map((env) => ({ env }))]) {
    await readSecret(ref, settings, configDir).then(
      () => usable.push(ref),
      () => undefined,
    );
  }
  return usable;
}

async function lookUp(
  ref: SecretRef,
  settings: SecretSettings,
  configDir: string | undefined,
): Promise<[subject: string, found: string | SecretProblem]> {
  if ("env" in ref) return [`TOOLGRANT_SECRET_${ref.env}`, fromEnvironment(ref.env, settings)];
  if ("file" in ref)
    return [describeFile(ref.file, settings.secretsDir), fromFile(ref.file, settings, configDir)];
  const { vault } = settings;
  const subject = `The field ${quoted(ref.key)} of the Vault secret ${vault ? `${vault.prefix}/` : ""}${ref.vault}`;
  return [subject, vault ? await readVaultField(vault, ref.vault, ref.key) : NO_VAULT];
}

function describeFile(name: string, folder: string | undefined): string {
  return `The secret file ${quoted(name)}${folder === undefined ? "" : ` in ${folder}`}`;
}

function fromEnvironment(name: string, settings: SecretSettings): string | SecretProblem {
  return settings.secretFromEnv(name) ?? { problem: "is not set", hint: "Set it where toolgrant runs." };
}

function fromFile(
  name: string,
  settings: SecretSettings,
  configDir: string | undefined,
): string | SecretProblem {
  const { secretsDir } = settings;
  if (secretsDir === undefined) {
    return {
      problem: "cannot be found: TOOLGRANT_SECRETS_DIR is not set",
      hint: "Set it to a folder outside the config repository, and put the file there with mode 600.",
    };
  }
  if (name !== basename(name) || name.startsWith("."))
    return {
      problem: "is not a plain file name",
      hint: "Name a file directly inside TOOLGRANT_SECRETS_DIR.",
    };

  let problem: SecretProblem = { problem: "keeps changing", hint: "Try again." };
  for (let attempt = 0; attempt < MAX_READ_ATTEMPTS; attempt++) {
    try {
      const path = realpathSync(join(secretsDir, name));
      const misplaced = checkLocation(path, secretsDir, configDir);
      if (misplaced) return misplaced;
      const file = readPrivateFile(path);
      if ("problem" in file) problem = file;
      else if (realpathSync(path) === path && isSameFile(file.stats, path))
        return rejectOwnCredentials(file, settings);
    } catch (error) {
      problem = unreadableProblem(error);
    }
  }
  return problem;
}

function checkLocation(
  path: string,
  secretsDir: string,
  configDir: string | undefined,
): SecretProblem | undefined {
  if (!contains(realpathSync(secretsDir), path))
    return { problem: "is a symlink that leaves that folder", hint: "Put the file itself there." };
  const tree = configDir === undefined ? undefined : workTree(configDir);
  if (tree === undefined || !contains(tree, path)) return undefined;
  return {
    problem: `is inside the config repository ${escapeLine(tree)}, where it could be committed`,
    hint: "Move the secrets to a folder outside it, and set TOOLGRANT_SECRETS_DIR to that.",
  };
}

/** The root of the git repository around a config directory, or else the directory. */
export function workTree(configDir: string): string {
  const start = existsSync(configDir) ? realpathSync(configDir) : resolve(configDir);
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (folder === dirname(folder)) return start;
  }
}

export function contains(folder: string, path: string): boolean {
  return path.startsWith(join(folder, sep));
}

/** Whether `path` is the same file, by device and inode, as the one that was opened. */
function isSameFile(opened: Stats, path: string): boolean {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats?.dev === opened.dev && stats.ino === opened.ino;
}

/**
 * Refuses toolgrant's own key file, and its tokens for Vault and the forge. They are easily mounted beside the
 * secrets, and a manifest must not be able to send them to a server.
 */
function rejectOwnCredentials(
  { text, stats }: PrivateFile,
  settings: SecretSettings,
): string | SecretProblem {
  const hint = "Name another file, and keep that one in another folder.";
  const auth = settings.vault?.auth;
  if (isSameFile(stats, keyFilePath(settings))) return { problem: "is toolgrant's own key file", hint };
  if (auth && "tokenFile" in auth && isSameFile(stats, auth.tokenFile))
    return { problem: "is what toolgrant itself signs in to Vault with", hint };
  if (settings.forgeTokenFile !== undefined && isSameFile(stats, settings.forgeTokenFile))
    return { problem: "is toolgrant's own token for the forge", hint };
  return text;
}

function asHeaderValue(text: string): string | SecretProblem {
  const secret = text.replace(/^\uFEFF/, "").replace(/\r?\n$/, "");
  const refuse = (problem: string): SecretProblem => ({
    problem,
    hint: "It must hold the secret alone, on one line.",
  });
  if (secret.trim() === "") return refuse("is empty");
  if (secret.length > MAX_SECRET_BYTES) return refuse("is larger than 64 KiB");
  if (secret.includes("\0")) return { problem: "is UTF-16 or binary", hint: "Save it as UTF-8." };
  if (/[\r\n]/.test(secret)) return refuse("has more than one line");
  if (/[^\x20-\x7e]/.test(secret))
    return refuse("has a control or non-ASCII character, which a header cannot carry");
  if (secret.trim() !== secret) return refuse("starts or ends with a space, which a header would lose");
  return secret;
}
