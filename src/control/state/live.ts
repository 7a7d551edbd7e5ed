import { singleFlight } from "../../concurrency/single-flight.ts";
import { Fault } from "../../core/fault.ts";
import { type SecretPairing, secretPairings } from "../../core/manifest/secret.ts";
import type { Hold } from "../../core/policy/format.ts";
import type { ConnectorPolicy, Snapshot } from "../../core/policy/snapshot.ts";
import { quoted } from "../../core/text/escape.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { Database, Queryable } from "../../io/postgres/database.ts";
import type { ExpectedTime } from "../../io/postgres/tables/admission.ts";
import { type CredentialVersion, readCredentialVersions } from "../../io/postgres/tables/credentials.ts";
import { type Head, readHead, readStateVersionAndTime } from "../../io/postgres/tables/head.ts";
import { readHolds } from "../../io/postgres/tables/holds.ts";
import { type DiscoveryRecord, readDiscoveryRecords } from "../../io/postgres/tables/observations.ts";
import { type AppliedState, loadApplied } from "./applied.ts";
import { buildConnection, type Connection, discoveredDefinition } from "./connection.ts";
import { createSteadyClock } from "./steady-clock.ts";
import { strictConnection, strictPolicy } from "./strict.ts";

/**
 * Everything that decides a call, as it was at one moment: manifests, holds, credential versions and discoveries.
 */
export interface LiveState extends Snapshot, AppliedState {
  /**
   * The database's state version. Admission rejects a call that was decided on another version, and the broker
   * decides again.
   */
  version: string;
  head: Head;
  /** Whether TOOLGRANT_STRICT is set in this process. If so, `policy` has only what the strict profile allows. */
  strict: boolean;
  holdList: Hold[];
  credentialVersions: CredentialVersion[];
  discoveryRecords: ReadonlyMap<string, DiscoveryRecord>;
  connection(connector: ConnectorPolicy): Connection;
  /**
   * Milliseconds since a time that the database stored before this state was loaded. Infinity if that time lies in
   * the future: the clock has stepped, so the real age is unknown.
   */
  age(time: string): number;
}

/** One process's cache of the live state. */
export interface StateCache {
  /**
   * The state that was last loaded, however old. Use it only if its `version` is checked afterwards, as admission
   * does.
   */
  cached(): LiveState | Promise<LiveState>;
  /** Reloads the state. It includes everything that was committed before this call. */
  fresh(): Promise<LiveState>;
  /** Like `fresh`, but costs only one cheap query if nothing that decides a call has changed. */
  current(): Promise<LiveState>;
  /** What the database's clock should read now, going by what `current` has seen of it. */
  expectedTime(): ExpectedTime | undefined;
}

async function loadState(
  tx: Queryable,
  previous: LiveState | undefined,
  strict: boolean,
): Promise<LiveState> {
  const askedAt = performance.now();
  const { version, time: now } = await readStateVersionAndTime(tx);
  const head = await readHead(tx);
  const applied = await loadApplied(tx, head.seq, previous);
  const holdList = await readHolds(tx);
  const credentialVersions = await readCredentialVersions(tx);
  const records = await readDiscoveryRecords(tx, previous?.discoveryRecords.values() ?? []);

  const holds = new Set(holdList.map(({ target }) => target));
  const discoveryRecords = new Map(records.map((record) => [record.endpointDigest, record]));
  const connections = new Map<string, Connection>();
  const connect = (connector: ConnectorPolicy): Connection =>
    strictConnection(buildConnection(connector, { credentialVersions, discoveryRecords, holds }), strict);
  const connection = (connector: ConnectorPolicy): Connection => {
    const found = connections.get(connector.name) ?? connect(connector);
    connections.set(connector.name, found);
    return found;
  };
  return {
    generation: applied.generation,
    objects: applied.objects,
    policy: strict ? strictPolicy(applied.objects) : applied.policy,
    version,
    head,
    strict,
    holds,
    holdList,
    credentialVersions,
    discoveryRecords,
    connection,
    age: (time) =>
      Date.parse(time) > now ? Infinity : now - Date.parse(time) + (performance.now() - askedAt),
    toolStatus: (tool) => connection(tool.connector).toolStatuses.get(tool.name) ?? "unverified",
    discoveredDefinition: (tool) => discoveredDefinition(connection(tool.connector), tool.name),
    credentialRevision: (connector) => connection(connector).active?.version?.label,
  };
}

export function listConnections(state: LiveState): Connection[] {
  return [...state.policy.connectors.values()]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((connector) => state.connection(connector));
}

export function createStateCache(db: Database, strict: boolean): StateCache {
  let last: LiveState | undefined;
  const fresh = singleFlight(async () => {
    last = await db.readTransaction((tx) => loadState(tx, last, strict));
    return last;
  });
  const clock = createSteadyClock(Date.now() - performance.now());
  const liveVersion = singleFlight(async () => {
    const askedAt = performance.now();
    const { version, time } = await readStateVersionAndTime(db);
    clock.observe(time, askedAt, performance.now());
    return version;
  });
  return {
    expectedTime: () => clock.timeAt(performance.now()),
    cached: () => last ?? fresh(),
    fresh,
    async current() {
      const version = await liveVersion();
      return last?.version === version ? last : fresh();
    },
  };
}

/** The applied Connector with this name. Throws `not_found` if there is none. */
export function requireAppliedConnector({ policy }: LiveState, name: string): ConnectorPolicy {
  const connector = policy.connectors.get(name);
  if (connector) return connector;
  throw new Fault(
    "not_found",
    `No Connector ${quoted(name)} is applied.${didYouMean(name, policy.connectors.keys())}`,
    "`toolgrant catalog` lists those that are.",
  );
}

/** Where the applied Connectors send which secrets. */
export function appliedPairings({ policy }: LiveState): SecretPairing[] {
  return [...policy.connectors.values()].flatMap(({ manifest }) => secretPairings(manifest.spec));
}
