/** What the history can be narrowed to. `applied` is the generations, and the others are kinds of administrative acts. */
export const HISTORY_KINDS = ["applied", "holds", "keys", "approvals", "other", "runs", "sign-ins"] as const;
export type HistoryKind = (typeof HISTORY_KINDS)[number];

/** What a person is shown unless they ask for more: runs and sign-ins are so many that they would bury the rest. */
export const NOTABLE_KINDS = HISTORY_KINDS.filter((kind) => kind !== "runs" && kind !== "sign-ins");
