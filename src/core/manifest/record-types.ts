/** The types of the records that a Sink can ask for. */
export const RECORD_TYPES = [
  "call.finished",
  "call.decided",
  "approval.requested",
  "approval.decided",
  "tool.quarantined",
  "connector.unreachable",
  "connector.recovered",
  "proposal.opened",
  "sync.applied",
  "sync.stalled",
  "expiry.near",
  "hold.placed",
  "hold.ended",
  "admin.acted",
] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

/** What a Sink's `events` may list: a type, all types that share its first word, or all types. */
export const RECORD_TYPE_PATTERNS = [
  ...RECORD_TYPES,
  ...new Set(RECORD_TYPES.map((type) => type.replace(/\..*/, ".*"))),
  "*",
];

/** The types that some of these patterns match. */
export function matchingRecordTypes(patterns: readonly string[]): RecordType[] {
  return RECORD_TYPES.filter((type) =>
    patterns.some((pattern) =>
      pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : type === pattern,
    ),
  );
}

/** The types of the records that have each thing that a Sink's `where` and `include` can name. */
export const RECORD_TYPES_WITH = {
  connectors: ["call.*", "approval.*", "tool.*", "connector.*", "proposal.*", "hold.*"],
  outcomes: ["call.*"],
  approvers: ["approval.*"],
  arguments: ["call.*", "approval.*"],
  results: ["call.*"],
};
