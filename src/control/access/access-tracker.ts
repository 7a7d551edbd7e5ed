// Follows manifests, holds and approved requests through time, and lists the access of only those Grants that a change could affect.

import { appendTo, groupedBy } from "../../core/collections.ts";
import type { Connector, Grant, Issuer, Manifest, Project, Review } from "../../core/manifest/manifest.ts";
import { fromStored } from "../../core/manifest/stored.ts";
import { type AccessQuery, type ApprovedAccess, listAccess } from "../../core/plan/access.ts";
import type { AccessRow } from "../../core/plan/access-format.ts";
import { buildPolicy } from "../../core/policy/build.ts";
import { issuerOfName } from "../../core/policy/claims.ts";
import { callerHoldTargets, holdTarget, parseHoldTarget } from "../../core/policy/holds.ts";
import type { StoredChange } from "../../io/postgres/tables/generations.ts";

/** Grants of one Review are listed together, which saves indexing its tools for each, but only so many at a time. */
const GRANTS_PER_STEP = 8;

type TrackedQuery = Omit<AccessQuery, "holds" | "approved">;

export interface AccessTracker {
  projects: ReadonlyMap<string, Project>;
  issuers: ReadonlyMap<string, Issuer>;
  apply(change: StoredChange): void;
  /** Counts a hold that begins (1) or ends (-1). A target may be held twice: by a person and by a broken commit. */
  countHold(target: string, change: 1 | -1): void;
  /** Notes that an approved request begins to give access, or ends. */
  setApproved(request: ApprovedAccess, isInForce: boolean): void;
  /** Makes the next `update` list every Grant. It is needed when the callers in its query change. */
  invalidateAll(): void;
  /** When the next Grant expires, after the time of the last `update`. */
  nextExpiry(): number;
  /**
   * The rows of each Grant whose rows may have changed since the last update. Grants of one Review are in order of name.
   * Without a query, nobody has access.
   */
  update(at: number, query: Omit<TrackedQuery, "at"> | undefined): Generator<void, Map<string, AccessRow[]>>;
}

function setOrDelete<Value>(map: Map<string, Value>, key: string, value: Value | undefined): void {
  if (value === undefined) map.delete(key);
  else map.set(key, value);
}

function addTo<Key>(sets: Map<Key, Set<string>>, key: Key, member: string): void {
  sets.set(key, (sets.get(key) ?? new Set<string>()).add(member));
}

export function createAccessTracker(): AccessTracker {
  const connectors = new Map<string, Connector>();
  const reviews = new Map<string, Review>();
  const projects = new Map<string, Project>();
  const issuers = new Map<string, Issuer>();
  const grants = new Map<string, Grant>();
  const holds = new Map<string, number>();
  const approved = new Map<string, ApprovedAccess[]>();
  /** The targets of tools and credentials that have been held, by Connector. */
  const holdsOfConnectors = new Map<string, Set<string>>();
  /** The Grants whose rows were made from an object, a hold target or an expiry. A Connector goes by its hold target. */
  const dependents = new Map<string | number, Set<string>>();
  /** Latest first. */
  const expiries: number[] = [];
  const outdated = new Set<string>();

  function invalidate(dependency: string | number): void {
    for (const name of dependents.get(dependency) ?? []) outdated.add(name);
    dependents.delete(dependency);
  }

  /** Lists some Grants of one Review, from a Policy that has only what they refer to. */
  function listGrants(reviewName: string, some: Grant[], query: TrackedQuery): AccessRow[] {
    const connectorName = reviews.get(reviewName)?.spec.connector ?? "";
    // If a Connector has several Reviews, only one counts, so all of them are needed.
    const manifests = new Set<Manifest | undefined>([
      connectors.get(connectorName),
      ...[...reviews.values()].filter(({ spec }) => spec.connector === connectorName),
    ]);
    const targets = new Set(holdsOfConnectors.get(connectorName));
    for (const grant of some) {
      const { project = "", subjects = [] } = grant.spec.to;
      manifests.add(grant).add(projects.get(project));
      const ofPeople = subjects
        .concat(query.subject ?? [], approved.get(grant.metadata.name)?.map(({ subject }) => subject) ?? [])
        .flatMap((subject) => callerHoldTargets({ subject, groups: [], issuer: issuerOfName(subject) }));
      const own = [holdTarget.grant(grant.metadata.name), holdTarget.connector(connectorName), ...ofPeople];
      for (const target of own) targets.add(target);
      for (const dependency of [...own, `Review/${reviewName}`, `Project/${project}`])
        addTo(dependents, dependency, grant.metadata.name);
    }
    const policy = buildPolicy([...manifests].filter((manifest) => manifest !== undefined));
    for (const { manifest, expiresAt } of policy.grants) {
      if (expiresAt <= query.at || expiresAt === Infinity) continue;
      if (!dependents.has(expiresAt))
        expiries.splice(expiries.findLastIndex((time) => time > expiresAt) + 1, 0, expiresAt);
      addTo(dependents, expiresAt, manifest.metadata.name);
    }
    return listAccess(policy, {
      ...query,
      approved,
      holds: [...targets].filter((target) => holds.has(target)),
    });
  }

  return {
    projects,
    issuers,
    apply({ kind, name, digest, body }) {
      const manifest = digest === null || body === null ? undefined : fromStored(body, digest).manifest;
      if (kind === "Grant") {
        setOrDelete(grants, name, manifest);
        outdated.add(name);
      } else if (kind === "Connector") {
        setOrDelete(connectors, name, manifest);
        invalidate(holdTarget.connector(name));
      } else if (kind === "Review") {
        for (const review of [reviews.get(name), manifest as Review | undefined])
          if (review) invalidate(holdTarget.connector(review.spec.connector));
        setOrDelete(reviews, name, manifest);
      } else if (kind === "Project") setOrDelete(projects, name, manifest);
      else if (kind === "Issuer") setOrDelete(issuers, name, manifest);
      invalidate(`${kind}/${name}`);
    },
    countHold(target, change) {
      const count = (holds.get(target) ?? 0) + change;
      setOrDelete(holds, target, count > 0 ? count : undefined);
      const parsed = parseHoldTarget(target);
      const connector = parsed && "connector" in parsed ? parsed.connector : undefined;
      if (connector !== undefined) addTo(holdsOfConnectors, connector, target);
      invalidate(connector === undefined ? target : holdTarget.connector(connector));
    },
    setApproved(request, isInForce) {
      const { grant } = request;
      if (isInForce) appendTo(approved, grant, request);
      else approved.set(grant, approved.get(grant)?.filter((one) => one !== request) ?? []);
      outdated.add(grant);
    },
    invalidateAll() {
      for (const name of grants.keys()) outdated.add(name);
    },
    nextExpiry: () => expiries.at(-1) ?? Infinity,
    *update(at, query) {
      while ((expiries.at(-1) ?? Infinity) <= at) invalidate(expiries.pop() as number);
      const names = [...outdated].sort();
      outdated.clear();
      const rows = new Map(names.map((name): [string, AccessRow[]] => [name, []]));
      if (query === undefined) return rows;
      const existing = names.flatMap((name) => grants.get(name) ?? []);
      for (const [review, all] of groupedBy(existing, ({ spec }) => spec.review)) {
        for (let start = 0; start < all.length; start += GRANTS_PER_STEP) {
          yield;
          for (const row of listGrants(review, all.slice(start, start + GRANTS_PER_STEP), { ...query, at }))
            rows.get(row.grant)?.push(row);
        }
      }
      return rows;
    },
  };
}
