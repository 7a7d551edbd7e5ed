// A hold stops access at once, without a commit. Its target, such as `grant/payments`, says what it stops.
import type { Caller, Permit, Snapshot, ToolPolicy } from "./snapshot.ts";

type ParsedHoldTarget =
  | { kind: "grant" | "connector" | "subject" | "issuer" | "run"; name: string }
  | { kind: "tool"; connector: string; name: string }
  | { kind: "credential"; connector: string; revision: string };

const NAME = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const OBJECT_TARGET = new RegExp(`^(grant|connector|issuer|run)/(${NAME})$`);
const SUBJECT_TARGET = /^subject\/(.{1,256})$/su;
const TOOL_TARGET = new RegExp(`^tool/(${NAME})/(.{1,128})$`, "su");
const CREDENTIAL_TARGET = new RegExp(`^credential/(${NAME})@([A-Za-z0-9][A-Za-z0-9._:+-]{0,62})$`);

/** Spells each kind of target as holds store it and people type it. `parseHoldTarget` is the inverse. */
export const holdTarget = {
  grant: (name: string): string => `grant/${name}`,
  connector: (name: string): string => `connector/${name}`,
  subject: (name: string): string => `subject/${name}`,
  issuer: (name: string): string => `issuer/${name}`,
  run: (id: string): string => `run/${id}`,
  tool: (connector: string, name: string): string => `tool/${connector}/${name}`,
  credential: (connector: string, credentialRevision: string): string =>
    `credential/${connector}@${credentialRevision}`,
};

/** Subjects and tool names may themselves contain `/` and `@`. */
export function parseHoldTarget(text: string): ParsedHoldTarget | undefined {
  const [, kind, name] = OBJECT_TARGET.exec(text) ?? [];
  if (name && (kind === "grant" || kind === "connector" || kind === "issuer" || kind === "run"))
    return { kind, name };
  const [, subject] = SUBJECT_TARGET.exec(text) ?? [];
  if (subject) return { kind: "subject", name: subject };
  const [, server, tool] = TOOL_TARGET.exec(text) ?? [];
  if (server && tool) return { kind: "tool", connector: server, name: tool };
  const [, connector, revision] = CREDENTIAL_TARGET.exec(text) ?? [];
  return connector && revision ? { kind: "credential", connector, revision } : undefined;
}

export function isGrantHeld(holds: Snapshot["holds"], { grant }: Pick<Permit, "grant">): boolean {
  return holds.size > 0 && holds.has(holdTarget.grant(grant.metadata.name));
}

/**
 * The targets on which a hold would stop every call of this caller: its subject, Issuer, run and campaign, and
 * those of the runs above it.
 */
export function callerHoldTargets({ subject, issuer, run }: Caller): string[] {
  return [
    holdTarget.subject(subject),
    ...(issuer === undefined ? [] : [holdTarget.issuer(issuer)]),
    ...[run?.id, run?.campaign].flatMap((id) => (id === undefined ? [] : [holdTarget.run(id)])),
    ...(run?.parent ? callerHoldTargets(run.parent) : []),
  ];
}

/** The target of a hold that stops this caller's use of this tool under every Grant, if there is such a hold. */
export function findRevokingHold(snapshot: Snapshot, tool: ToolPolicy, caller: Caller): string | undefined {
  if (snapshot.holds.size === 0) return undefined;
  const targets = [...callerHoldTargets(caller), holdTarget.tool(tool.connector.name, tool.name)];
  const credentialRevision = snapshot.credentialRevision(tool.connector);
  if (credentialRevision !== undefined)
    targets.push(holdTarget.credential(tool.connector.name, credentialRevision));
  return targets.find((target) => snapshot.holds.has(target));
}
