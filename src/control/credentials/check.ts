// Compares each Connector's secret at its source with the stored credential versions, and stores new ones.

import { randomUUID } from "node:crypto";
import { isFault } from "../../core/fault.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { credentialSourceKey } from "../../core/manifest/secret.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import type { CredentialProblem } from "../../core/status/format.ts";
import { toOAuthClient } from "../../io/oauth/client.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";
import {
  type CredentialVersion,
  deleteUnusedCredentials,
  insertCredentialVersion,
  lockConnections,
  readCredentialFindings,
  readCredentialVersions,
  saveCredentialFinding,
} from "../../io/postgres/tables/credentials.ts";
import { readHolds } from "../../io/postgres/tables/holds.ts";
import { readSecret } from "../../io/secrets/source.ts";
import type { Control } from "../control.ts";
import { credentialHistory } from "../state/connection.ts";
import { listConnections } from "../state/live.ts";
import { credentialContext, decryptCredential } from "./encryption.ts";
import { planRotation, type RotationStep, type SecretAuth } from "./rotation.ts";

/** The value that a credential version would store: the secret, or for OAuth the whole client as JSON. */
async function readSecretValue(
  { settings }: Control,
  url: string,
  auth: SecretAuth,
  configDir: string | undefined,
): Promise<string> {
  if (auth.type !== "oauth2") return readSecret(auth.secret, settings, configDir);
  return JSON.stringify(
    toOAuthClient(url, auth, auth.secret && (await readSecret(auth.secret, settings, configDir))),
  );
}

interface SecretComparison extends RotationStep {
  secret?: string;
}

/** Reads a Connector's secret at its source and compares it with what is stored. Changes nothing. */
export async function compareSecret(
  control: Control,
  connector: Connector,
  versions: readonly CredentialVersion[],
  configDir: string | undefined,
): Promise<SecretComparison> {
  const { url, auth } = connector.spec;
  if (auth.type === "none") return { store: false };
  try {
    const secret = await readSecretValue(control, url, auth, configDir);
    const matchesSource = (version: CredentialVersion): boolean =>
      decryptCredential(control.keyring, version) === secret;
    return { secret, ...planRotation(auth, credentialHistory(connector, versions), matchesSource) };
  } catch (error) {
    return { store: false, finding: asFinding(error) };
  }
}

function asFinding(error: unknown): CredentialProblem {
  if (!isFault(error, "secret_unavailable") && !isFault(error, "keyring_unavailable")) throw error;
  return { code: "secret_unavailable", message: error.message, hint: error.hint };
}

/**
 * Stores the secret as a new credential version, or discards an unused one. It decides again under the lock, since
 * another controller or `disable --clear-secret` may have acted meanwhile.
 */
async function storeSecret(
  control: Control,
  connector: Connector,
  secret: string,
  by: string,
): Promise<void> {
  const { metadata, spec } = connector;
  const { auth } = spec;
  if (auth.type === "none") return;
  await control.db.transaction(async (tx) => {
    await lockConnections(tx);
    if ((await readHolds(tx)).some(({ target }) => target === holdTarget.connector(metadata.name))) return;
    const history = credentialHistory(connector, await readCredentialVersions(tx));
    const { store, discard } = planRotation(
      auth,
      history,
      (stored) => decryptCredential(control.keyring, stored) === secret,
    );
    if (discard) await deleteUnusedCredentials(tx, [discard.id]);
    if (!store) return;
    const about = {
      id: randomUUID(),
      connector: metadata.name,
      origin: new URL(spec.url).origin,
      source: credentialSourceKey(spec),
      label: auth.revision,
    };
    await insertCredentialVersion(tx, {
      ...about,
      sealed: control.keyring.encrypt(secret, credentialContext(about)),
    });
    await recordAdminEvent(tx, by, "store_credential", { connector: about.connector, revision: about.label });
  });
}

/**
 * For each Connector that is enabled and not held: stores its secret if that is new, and records any finding about
 * it. `selects` narrows those Connectors.
 */
export async function checkCredentials(
  control: Control,
  by: string,
  configDir: string | undefined,
  selects: (connector: Connector) => boolean = () => true,
): Promise<void> {
  const state = await control.states.fresh();
  const recorded = await readCredentialFindings(control.db);
  for (const { connector, open } of listConnections(state)) {
    if (!open || !selects(connector.manifest)) continue;
    const { secret, store, discard, ...found } = await compareSecret(
      control,
      connector.manifest,
      state.credentialVersions,
      configDir,
    );
    if (secret !== undefined && (store || discard)) {
      await storeSecret(control, connector.manifest, secret, by).catch((error) => {
        found.finding = asFinding(error);
      });
    }
    if (found.finding?.message !== recorded.get(connector.name)?.message) {
      await saveCredentialFinding(control.db, connector.name, found.finding);
    }
  }
}
