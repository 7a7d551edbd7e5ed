// Applies the strict profile to live state. A process with TOOLGRANT_STRICT may find state that another process
// applied or discovered without it.
import { keptByStrict, strictViolations } from "../../core/compile/strict.ts";
import { fieldName } from "../../core/manifest/finding.ts";
import { STRICT_TOOLS } from "../../core/manifest/limits.ts";
import { keyOf } from "../../core/manifest/manifest.ts";
import { memoize } from "../../core/memoize.ts";
import { buildPolicy } from "../../core/policy/build.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { count } from "../../core/text/count.ts";
import type { Applied } from "./applied.ts";
import type { Connection } from "./connection.ts";

const MAX_WARNINGS = 10;

export const strictPolicy = memoize(
  (objects: Applied["objects"]): Policy =>
    buildPolicy(keptByStrict([...objects.values()].map(({ manifest }) => manifest))),
);

function hasTooManyTools({ active }: Connection): boolean {
  return (active?.sighting?.observation?.catalog.tools.length ?? 0) > STRICT_TOOLS;
}

/**
 * Under the strict profile, a catalog with too many tools confirms none of them, since a strict discovery would
 * have rejected it.
 */
export function strictConnection(connection: Connection, strict: boolean): Connection {
  return strict && hasTooManyTools(connection) ? { ...connection, standings: new Map() } : connection;
}

/** Warnings about applied objects that give no access in this process, because of the strict profile. */
export function strictWarnings(objects: Applied["objects"], connections: readonly Connection[]): string[] {
  const ofObjects = [...objects.values()].flatMap(({ manifest, file, line }) =>
    strictViolations(manifest)
      .slice(0, 1)
      .map(
        ({ path, says }) =>
          `${keyOf(manifest)} (${file}:${line}) gives no access: ${fieldName(path)} ${says}`,
      ),
  );
  const ofCatalogs = connections
    .filter(hasTooManyTools)
    .map(
      ({ connector }) =>
        `Connector/${connector.name} gives no access: it lists over ${STRICT_TOOLS} tools, which TOOLGRANT_STRICT forbids.`,
    );
  const all = [...ofCatalogs, ...ofObjects].sort();
  if (all.length <= MAX_WARNINGS) return all;
  return [
    ...all.slice(0, MAX_WARNINGS),
    `TOOLGRANT_STRICT stops ${count(all.length - MAX_WARNINGS, "more object")}.`,
  ];
}
