import type { Sink } from "../../core/manifest/manifest.ts";
import { matchingRecordTypes } from "../../core/manifest/record-types.ts";
import { parseHoldTarget } from "../../core/policy/holds.ts";
import type { AuditRecord } from "../audit/record-format.ts";

function heldConnector(target: string): string | undefined {
  const held = parseHoldTarget(target);
  if (held?.kind === "connector") return held.name;
  return held && "connector" in held ? held.connector : undefined;
}

/** Undefined for a record that is not about a Connector, and null for a call that named none that exists. */
function connectorOf(record: AuditRecord): string | null | undefined {
  const about = record.call ?? record.approval ?? record.tool;
  if (about) return about.connector;
  if (record.hold) return heldConnector(record.hold.target);
  return record.connector?.name ?? record.proposal?.connector ?? undefined;
}

/** Whether a Sink's `events` and `where` let a record through. */
export function recordFilter({ spec: { events, where } }: Sink): (record: AuditRecord) => boolean {
  const types = new Set<string>(matchingRecordTypes(events));
  const passes = (
    wanted: readonly (string | null)[] | undefined,
    ...found: (string | null | undefined)[]
  ): boolean => wanted === undefined || found.some((value) => value === undefined || wanted.includes(value));
  return (record) =>
    types.has(record.type) &&
    passes(where.connectors, connectorOf(record)) &&
    passes(where.outcomes, record.call?.outcome) &&
    passes(where.approvers, ...(record.approval?.by.flat() ?? [undefined]));
}
