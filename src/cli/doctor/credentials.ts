import { encryptionContext } from "../../control/credentials/encryption.ts";
import type { Manifest, SecretRef } from "../../core/manifest/manifest.ts";
import { formatCount } from "../../core/text/format.ts";
import type { EncryptedValue } from "../../io/postgres/tables/credentials.ts";
import { openKeyring } from "../../io/secrets/keyring.ts";
import { readSecret } from "../../io/secrets/source.ts";
import type { Settings } from "../../io/settings.ts";
import { type DoctorResult, named, ok, runCheck } from "./result.ts";

export async function checkKeyring(settings: Settings, stored: EncryptedValue[]): Promise<DoctorResult[]> {
  // Reading the embedded database's keys would create its key file, and `doctor` must change nothing.
  if (settings.keyFile === undefined && settings.databaseUrl === undefined && stored.length === 0)
    return [ok("No credential is stored. The embedded database makes its key with the first.")];

  const keyring = openKeyring(settings);
  const unreadable = new Map<string, DoctorResult>();
  for (const value of stored) {
    const [problem] = await runCheck(() => {
      keyring.decrypt(value.sealed, encryptionContext(value));
      return [];
    });
    if (problem) unreadable.set(problem.message, problem);
  }
  if (unreadable.size > 0) return [...unreadable.values()];
  const keys = formatCount(keyring.keyIds().length, "key");
  return [ok(`The key file has ${keys}, and opens ${formatCount(stored.length, "stored credential")}.`)];
}

function secretsOf(manifest: Manifest): (SecretRef | undefined)[] {
  if (manifest.kind === "Issuer") return [manifest.spec.clientSecret];
  if (manifest.kind !== "Connector" || !manifest.spec.enabled) return [];
  const { auth, adminSecret } = manifest.spec;
  return [auth.type === "none" ? undefined : auth.secret, adminSecret];
}

/** Reads the secrets of the Issuers and the enabled Connectors, and sends them nowhere. */
export async function checkSecrets(
  settings: Settings,
  manifests: Manifest[],
  configDir: string | undefined,
): Promise<DoctorResult[]> {
  const problems: DoctorResult[] = [];
  let read = 0;
  for (const manifest of manifests) {
    for (const ref of secretsOf(manifest)) {
      if (ref === undefined) continue;
      const [problem] = await runCheck(() => readSecret(ref, settings, configDir).then(() => []));
      if (problem) problems.push(...named(manifest.metadata.name, [problem]));
      else read++;
    }
  }
  return problems.length > 0 ? problems : [ok(`${formatCount(read, "secret")} can be read.`)];
}
