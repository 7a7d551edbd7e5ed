// Keeps what an administrator asks for, such as a test or a login, from reaching a held Connector. Work with a stored
// credential asks `mayContact` instead, and a call is stopped by `decide`.

import { isDeepStrictEqual } from "node:util";
import { Fault } from "../../core/fault.ts";
import type { Connector, Manifest } from "../../core/manifest/manifest.ts";
import { isOAuthSource, secretPairings } from "../../core/manifest/secret.ts";
import type { Hold } from "../../core/policy/format.ts";
import { holdTarget } from "../../core/policy/holds.ts";
import type { Keyring } from "../../io/secrets/keyring.ts";
import { decryptCredential } from "../credentials/encryption.ts";
import type { Connection } from "../state/connection.ts";
import type { LiveState } from "../state/live.ts";

/** What is applied, in the form that both live state and the operation `applied` can give. */
interface Applied {
  holds: readonly Hold[];
  objects: Iterable<{ manifest: Manifest }>;
}

function remedy({ target, until }: Hold): string {
  if (until === "valid-commit")
    return "Fix or revert the commit that could not be applied: that ends the hold.";
  const restore = `Run \`toolgrant restore ${target}\` first`;
  if (until === "applied") return `${restore}, and close the proposal that disables it.`;
  return target.startsWith("credential/")
    ? `${restore}, or put a new secret in place under a new revision.`
    : `${restore}.`;
}

function heldFault(message: string, hold: Hold): Fault {
  return new Fault("connector_disabled", message, remedy(hold));
}

export function disabledFault(name: string): Fault {
  return new Fault(
    "connector_disabled",
    `${name} is disabled, so nothing is sent to it.`,
    "Enable it first.",
  );
}

function findHold(holds: readonly Hold[], name: string, revision?: string): Hold | undefined {
  const holdOn = (wanted: string): Hold | undefined => holds.find(({ target }) => target === wanted);
  return (
    holdOn(holdTarget.connector(name)) ??
    (revision === undefined ? undefined : holdOn(holdTarget.credential(name, revision)))
  );
}

/** Throws if the Connector with this name is held, or that credential revision of it. */
export function assertNoHold(holds: readonly Hold[], name: string, revision?: string): void {
  const hold = findHold(holds, name, revision);
  if (hold === undefined) return;
  const what = hold.target === holdTarget.connector(name) ? name : `Revision "${revision}" of ${name}`;
  throw heldFault(`${what} is held, so nothing is sent to its server.`, hold);
}

/** Throws unless an applied Connector's server may be contacted with its newest credential version. */
export function assertOpen(
  { holdList }: LiveState,
  { connector, open, candidate, active }: Connection,
): void {
  assertNoHold(holdList, connector.name, (candidate ?? active)?.version?.label);
  if (!open) throw disabledFault(connector.name);
}

const revisionOf = ({ spec: { auth } }: Connector): string | undefined =>
  auth.type === "none" ? undefined : auth.revision;

/** Where a Connector's requests go, and which secret goes with them. */
const routeOf = ({ spec }: Connector): unknown => [spec.url, secretPairings(spec)];

function sharesSecret(draft: Connector, other: Connector): boolean {
  const [own, others] = [draft, other].map(({ spec }) => secretPairings(spec)[0]?.secret);
  return own !== undefined && isDeepStrictEqual(own, others);
}

/** A server answers at many paths, such as /mcp and /sse, so only the origins are compared. */
function reachesHost({ spec: { url, auth } }: Connector, other: Connector): boolean {
  const contacted = auth.type === "oauth2" && auth.issuer ? [url, auth.issuer] : [url];
  return contacted.some((one) => new URL(one).origin === new URL(other.spec.url).origin);
}

/**
 * Throws if a Connector that need not be applied is held, or has the host or the secret of one that is. Otherwise a
 * new name would get round a hold. An applied Connector may share both with a held one, since a hold names only one.
 */
export function assertDraftNotHeld({ holds, objects }: Applied, draft: Connector): void {
  const { name } = draft.metadata;
  assertNoHold(holds, name, revisionOf(draft));
  const applied = [...objects].flatMap(({ manifest }) => (manifest.kind === "Connector" ? manifest : []));
  const before = applied.find(({ metadata }) => metadata.name === name);
  if (before && isDeepStrictEqual(routeOf(before), routeOf(draft))) return;

  for (const other of applied.filter((one) => one !== before)) {
    const held = other.metadata.name;
    const hold = findHold(holds, held, revisionOf(other));
    if (hold?.target === holdTarget.connector(held) && reachesHost(draft, other))
      throw heldFault(`${name} has the same host as ${held}, which is held, so nothing is sent to it.`, hold);
    if (hold && sharesSecret(draft, other))
      throw heldFault(
        `${name} has the same secret as ${hold.target}, which is held, so it is not sent.`,
        hold,
      );
  }
}

/** Throws if a secret is still that of a held credential revision, whatever its label and its place are now. */
export function assertSecretNotHeld(keyring: Keyring, state: LiveState, secret: string): void {
  for (const version of state.credentialVersions) {
    const { connector, label } = version;
    const isHeld = state.holds.has(holdTarget.credential(connector, label));
    if (!isHeld) continue;
    const stored = decryptCredential(keyring, version);
    // An OAuth version stores its whole client.
    const held = isOAuthSource(version.source) ? JSON.parse(stored).clientSecret : stored;
    if (held === secret) assertNoHold(state.holdList, connector, label);
  }
}

export const appliedOf = ({ holdList, objects }: LiveState): Applied => ({
  holds: holdList,
  objects: objects.values(),
});
