import { realpath } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import type { Auth, SecretRef, WrittenConnector } from "../../core/manifest/manifest.ts";
import type { Cli } from "../context.ts";

export interface AuthOptions {
  secretFile?: string;
  secretEnv?: string;
  secretVault?: string;
  header?: string;
  scheme?: string;
  revision?: string;
  oauth?: true | "authorization_code" | "client_credentials";
  issuer?: string;
  clientId?: string;
  scopes?: string[];
}

type WrittenAuth = WrittenConnector["spec"]["auth"];

export function secretOf({ secretFile, secretEnv, secretVault }: AuthOptions): SecretRef | undefined {
  if (secretFile !== undefined) return { file: basename(secretFile) };
  if (secretEnv !== undefined) return { env: secretEnv.replace(/^TOOLGRANT_SECRET_/, "") };
  const [vault, key = ""] = secretVault?.split("#") ?? [];
  return vault === undefined ? undefined : { vault, key };
}

function wantsOAuth({ oauth, issuer, clientId, scopes }: AuthOptions): boolean {
  return (oauth ?? issuer ?? clientId ?? scopes) !== undefined;
}

/** A manifest can hold only a name inside the secrets folder, but a shell completes paths. */
async function pathProblem(cli: Cli, file: string | undefined): Promise<string | false> {
  if (file === undefined || basename(file) === file) return false;
  const { secretsDir } = cli.settings;
  const real = (path: string): Promise<string> => realpath(path).catch(() => path);
  if (
    secretsDir !== undefined &&
    (await real(resolve(cli.host.cwd, dirname(file)))) === (await real(secretsDir))
  )
    return false;
  return (
    `--secret-file names a file in TOOLGRANT_SECRETS_DIR, which is ${secretsDir ?? "not set"}. ` +
    "Set that to a folder outside the config directory, put the file there, and give its name."
  );
}

export async function authProblems(cli: Cli, options: AuthOptions, auth: WrittenAuth): Promise<string[]> {
  const { secretFile, secretEnv, secretVault, header, scheme, revision } = options;
  const sources = [secretFile, secretEnv, secretVault].filter((source) => source !== undefined);
  return [
    sources.length > 1 && "Give only one of --secret-file, --secret-env and --secret-vault.",
    secretVault?.split("#").length === 1 && "--secret-vault takes PATH#FIELD, such as mcp/tracker#token.",
    header !== undefined && scheme !== undefined && "Give --header or --scheme, not both.",
    (header ?? scheme) !== undefined && wantsOAuth(options) && "--header and --scheme do not go with OAuth.",
    (header ?? scheme ?? revision) !== undefined &&
      auth === undefined &&
      "--header, --scheme and --revision need a secret: add --secret-file or --secret-env.",
    await pathProblem(cli, secretFile),
  ].filter((problem) => problem !== false);
}

/** `usualScheme` is the template's. A token and a client secret never stand in for each other. */
export function authOf(
  options: AuthOptions,
  before: Auth | undefined,
  usualScheme: string | undefined,
): WrittenAuth {
  const { header, scheme, oauth } = options;
  const old = before?.type === "none" ? undefined : before;
  const label = { revision: options.revision ?? old?.revision, rotation: old?.rotation };
  const client = old?.type === "oauth2" ? old : undefined;
  if (wantsOAuth(options) || (client && (header ?? scheme) === undefined)) {
    const { issuer = client?.issuer, clientId = client?.clientId, scopes = client?.scopes } = options;
    const flow = typeof oauth === "string" ? oauth : client?.flow;
    return {
      type: "oauth2",
      flow,
      issuer,
      clientId,
      scopes,
      secret: secretOf(options) ?? client?.secret,
      ...label,
    };
  }
  const secret = secretOf(options) ?? (client ? undefined : old?.secret);
  if (secret === undefined) return undefined;
  const credential = { secret, ...label };
  if (header !== undefined) return { type: "header", header, ...credential };
  if (scheme === undefined && old?.type === "header") return { ...old, ...credential };
  const kept = old?.type === "bearer" ? old.scheme : undefined;
  return { type: "bearer", scheme: scheme ?? usualScheme ?? kept, ...credential };
}
