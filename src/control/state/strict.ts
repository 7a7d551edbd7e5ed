// Applies the strict profile to live state. A process with TOOLGRANT_STRICT may find state that another process
// applied or discovered without it.

import { memoize } from "../../core/collections.ts";
import { enforceStrict, strictViolations } from "../../core/compile/strict.ts";
import { fieldMessage } from "../../core/manifest/diagnostics.ts";
import { MAX_STRICT_TOOLS } from "../../core/manifest/limits.ts";
import { type Manifest, manifestKey } from "../../core/manifest/manifest.ts";
import { withoutRaisedTemplateLimits } from "../../core/manifest/templates/default-limits.ts";
import { buildPolicy } from "../../core/policy/build.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { formatCount } from "../../core/text/format.ts";
import type { AppliedState } from "./applied.ts";
import type { Connection } from "./connection.ts";

const MAX_WARNINGS = 10;

export function buildStrictPolicy(manifests: readonly Manifest[]): Policy {
  return buildPolicy(enforceStrict(manifests.map(withoutRaisedTemplateLimits)));
}

export const strictPolicy = memoize(
  (objects: AppliedState["objects"]): Policy =>
    buildStrictPolicy([...objects.values()].map(({ manifest }) => manifest)),
);

function hasTooManyTools({ active }: Connection): boolean {
  return (active?.lastDiscovery?.observation?.catalog.tools.length ?? 0) > MAX_STRICT_TOOLS;
}

/**
 * Under the strict profile, a catalog with too many tools confirms none of them, since a strict discovery would
 * have rejected it.
 */
export function strictConnection(connection: Connection, strict: boolean): Connection {
  return strict && hasTooManyTools(connection) ? { ...connection, toolStatuses: new Map() } : connection;
}

/** Warnings about applied objects that give no access in this process, because of the strict profile. */
export function strictWarnings(
  objects: AppliedState["objects"],
  connections: readonly Connection[],
): string[] {
  const ofObjects = [...objects.values()].flatMap(({ manifest, file, line }) =>
    strictViolations(withoutRaisedTemplateLimits(manifest))
      .slice(0, 1)
      .map(
        (violation) =>
          `${manifestKey(manifest)} (${file}:${line}) gives no access: ${fieldMessage(violation)}`,
      ),
  );
  const ofCatalogs = connections
    .filter(hasTooManyTools)
    .map(
      ({ connector }) =>
        `Connector/${connector.name} gives no access: it lists over ${MAX_STRICT_TOOLS} tools, which TOOLGRANT_STRICT forbids.`,
    );
  const all = [...ofCatalogs, ...ofObjects].sort();
  if (all.length <= MAX_WARNINGS) return all;
  return [
    ...all.slice(0, MAX_WARNINGS),
    `TOOLGRANT_STRICT stops ${formatCount(all.length - MAX_WARNINGS, "more object")}.`,
  ];
}
