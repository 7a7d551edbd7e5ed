// The JSON shape of `toolgrant status`.
import Type, { type Static } from "typebox";
import { HoldSchema } from "../policy/format.ts";
import { closedObject, orNull } from "../typebox.ts";
import { ForgeStatusSchema } from "./forge-format.ts";

const DiagnosticSchema = closedObject({
  severity: Type.Enum(["error", "warning"]),
  code: Type.String(),
  file: Type.String(),
  line: Type.Integer(),
  column: Type.Integer(),
  message: Type.String(),
});

const ProblemSchema = closedObject({
  code: Type.String(),
  message: Type.String(),
  hint: Type.String(),
  diagnostics: Type.Optional(
    Type.Array(DiagnosticSchema, { description: "The first errors of an invalid revision." }),
  ),
});
export type Problem = Static<typeof ProblemSchema>;

const UnappliedSchema = closedObject({
  ...ProblemSchema.properties,
  code: Type.Enum(["folder_stopped", "stale_pin"]),
  name: Type.String({ description: "The team's folder, or the Grant." }),
});
export type Unapplied = Static<typeof UnappliedSchema>;

const SuspensionSchema = closedObject({
  by: Type.String(),
  at: Type.String(),
  reason: orNull(Type.String()),
});
export type Suspension = Static<typeof SuspensionSchema>;

/** Why the secret at a Connector's source is not the credential version that its calls use. */
export interface CredentialProblem extends Problem {
  code: "secret_unavailable" | "secret_changed" | "label_reverted" | "secret_unchanged";
}

const ConditionSchema = closedObject({
  type: Type.Enum(["Ready", "Reconciling", "Stalled"]),
  status: Type.Enum(["True", "False"]),
  reason: Type.String(),
  message: Type.String(),
});
export type StatusCondition = Static<typeof ConditionSchema>;

const CredentialVersionSchema = closedObject({
  label: Type.String(),
  state: Type.Enum(["active", "waiting", "replaced"]),
  held: Type.Boolean(),
  createdAt: Type.String(),
  lastUsedAt: orNull(Type.String({ description: "By a call. Brokers report it every few seconds." })),
  activeRuns: Type.Integer({ description: "Unfinished runs whose calls would use it." }),
});

export const ConnectorStatusSchema = closedObject({
  name: Type.String(),
  template: orNull(Type.String()),
  url: Type.String(),
  state: Type.Enum(["disabled", "validating", "connected", "unreachable"]),
  nextStep: orNull(Type.Enum(["prerequisite", "credential", "discovery", "review", "grant"])),
  advice: orNull(Type.String({ description: "What to do, as a sentence." })),
  problem: orNull(ProblemSchema),
  credentialRevision: orNull(Type.String({ description: "The label of the revision that calls use." })),
  revisions: Type.Array(CredentialVersionSchema, { description: "Of its credential, oldest first." }),
  connections: Type.Optional(
    Type.Integer({ description: "With `per: caller`: how many accounts are linked." }),
  ),
  catalogDigest: orNull(Type.String()),
  checkedAt: orNull(Type.String()),
  tools: closedObject({ discovered: Type.Integer(), reviewed: Type.Integer(), granted: Type.Integer() }),
  quarantined: Type.Array(Type.String()),
});
export type ConnectorStatus = Static<typeof ConnectorStatusSchema>;

const SinkStatusSchema = closedObject({
  name: Type.String(),
  origin: Type.String({ description: "The rest of its URL may be secret." }),
  format: Type.Enum(["ndjson", "slack"]),
  state: Type.Enum(["delivering", "failing"], { description: "failing: its latest attempt failed." }),
  lagEvents: Type.Integer({ description: "About how many events of the trail it has yet to go through." }),
  lagSeconds: Type.Number({ description: "The age of the oldest of those." }),
  delivered: Type.Integer({ description: "Records, since it was applied." }),
  skipped: Type.Integer({ description: "Records that it refused, and that were given up." }),
  deliveredAt: orNull(Type.String()),
  retryAt: orNull(Type.String()),
  problem: orNull(ProblemSchema),
});
export type SinkStatus = Static<typeof SinkStatusSchema>;

export const StatusSchema = closedObject({
  conditions: Type.Array(ConditionSchema),
  source: orNull(Type.String({ description: "What the controller follows, or last followed." })),
  controllerAlive: Type.Boolean(),
  fetchedAt: orNull(Type.String()),
  attemptedRevision: orNull(Type.String()),
  appliedRevision: orNull(Type.String()),
  generation: orNull(Type.String()),
  problem: orNull(ProblemSchema),
  unapplied: Type.Array(UnappliedSchema, { description: "What was left out of the applied revision." }),
  suspended: orNull(SuspensionSchema),
  connectors: Type.Array(ConnectorStatusSchema),
  sinks: Type.Array(SinkStatusSchema),
  forge: ForgeStatusSchema,
  holds: Type.Array(HoldSchema),
  warnings: Type.Array(Type.String()),
});
export type Status = Static<typeof StatusSchema>;
