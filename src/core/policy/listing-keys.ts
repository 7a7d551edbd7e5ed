// A listing has a section for each Connector. A section's key names everything that list.ts and `decide` read to make it,
// so callers with the same key have the same section, also in different snapshots. A key decides nothing itself.
import { hash } from "node:crypto";
import { compareStrings, memoize } from "../collections.ts";
import { filterReaching } from "./audience.ts";
import { checkAvailability, isExpired } from "./decide.ts";
import { callerHoldTargets, isGrantHeld } from "./holds.ts";
import { type ListingQuestion, narrowingKind, ownsExposedName } from "./list.ts";
import { isInProject, lineageOf } from "./projects.ts";
import type { Caller, ConnectorPolicy, GrantPolicy, Snapshot } from "./snapshot.ts";
import { splitVariables, variableValue } from "./variables.ts";

export interface SectionKey {
  connector: ConnectorPolicy;
  key: string;
  /** At most this many of its tools have a schema that is narrowed by rules. */
  narrowed: number;
}

export interface ListingKeys {
  /** Sorted by Connector. One that no Grant in force gives the caller is left out. */
  sections: SectionKey[];
  /** When the next of the caller's Grants expires. Until then, the same snapshot gives the same keys. */
  expiresAt: number;
}

/** No hold can name the empty subject. */
const NOBODY: Caller = { subject: "", groups: [] };

let lastId = 0;
/** Manifests and discovered definitions stay the same objects until they change, so identity stands for content. */
const idOf = memoize((_object: object): number => ++lastId);

/** What is the same for every caller: a Connector's manifests, and which of its tools are available. */
const connectorKey = memoize((snapshot: Snapshot) =>
  memoize(({ manifest, review, tools }: ConnectorPolicy): string => {
    const states = [...tools.values()].map((tool) => [
      checkAvailability(snapshot, tool, NOBODY) === undefined,
      ownsExposedName(snapshot, tool),
      idOf(snapshot.discoveredDefinition?.(tool) ?? tool.reviewed),
    ]);
    return hash("sha256", `${idOf(manifest)} ${review && idOf(review.manifest)} ${states}`, "base64");
  }),
);

/** How many tools a Grant's rules narrow, and the variables that they do it with. */
const narrowingOf = memoize(({ permits }: GrantPolicy): { narrowed: number; variables: string[] } => {
  const narrowing = permits.map(({ rules }) => rules).filter((rules) => narrowingKind(rules) !== "none");
  const variables = [...new Set(narrowing)]
    .flatMap((rules) => splitVariables(JSON.stringify(rules)))
    .flatMap((piece) => ("variable" in piece ? piece.variable : []));
  return { narrowed: narrowing.length, variables: [...new Set(variables)] };
});

function addGrant(section: SectionKey, grant: GrantPolicy, caller: Caller): void {
  const { narrowed, variables } = narrowingOf(grant);
  section.narrowed += narrowed;
  section.key += ` ${idOf(grant.manifest)}`;
  if (variables.length > 0)
    section.key += JSON.stringify(variables.map((name) => variableValue(name, caller)));
}

export function listingKeys(
  snapshot: Snapshot,
  { caller, connector: only, at }: ListingQuestion,
): ListingKeys {
  const { policy, frozen = policy, holds } = snapshot;
  const keyOf = connectorKey(snapshot);
  const isHeld = holds.size > 0 && callerHoldTargets(caller).some((target) => holds.has(target));
  const prefix = `${only === undefined ? "all" : "one"} ${isHeld ? "held" : "free"}`;
  const sections = new Map<string, SectionKey>();
  let expiresAt = Infinity;

  // These are the decisions that `decide` makes. The first is the caller's own, under the current manifests.
  for (const manifests of caller.run && frozen !== policy ? [policy, frozen] : [policy]) {
    for (const one of lineageOf(caller)) {
      const isOwn = manifests === policy && one === caller;
      for (const section of sections.values()) {
        const connector = manifests.connectors.get(section.connector.name);
        section.key += ` | ${connector && keyOf(connector)}`;
      }
      if (one.run && !isInProject(manifests, one.run)) continue;
      for (const grant of filterReaching(manifests.grants, one)) {
        const { connector } = grant;
        if ((only ?? connector.name) !== connector.name) continue;
        if (isExpired(grant, at) || isGrantHeld(holds, grant)) continue;
        expiresAt = Math.min(expiresAt, grant.expiresAt);
        if (isOwn && !sections.has(connector.name))
          sections.set(connector.name, { connector, key: `${prefix} ${keyOf(connector)}`, narrowed: 0 });
        const section = sections.get(connector.name);
        if (section) addGrant(section, grant, caller);
      }
    }
  }
  const byName = (a: SectionKey, b: SectionKey): number => compareStrings(a.connector.name, b.connector.name);
  return { sections: [...sections.values()].sort(byName), expiresAt };
}
