import type { Caller, Permit, Snapshot, ToolPolicy } from "./snapshot.ts";

type ParsedTarget =
  | { kind: "grant" | "connector" | "subject" | "issuer" | "run"; name: string }
  | { kind: "tool"; connector: string; name: string }
  | { kind: "credential"; connector: string; revision: string };

const NAME = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const OBJECT = new RegExp(`^(grant|connector|issuer|run)/(${NAME})$`);
const SUBJECT = /^subject\/(.{1,256})$/su;
const TOOL = new RegExp(`^tool/(${NAME})/(.{1,128})$`, "su");
const CREDENTIAL = new RegExp(`^credential/(${NAME})@([A-Za-z0-9][A-Za-z0-9._:+-]{0,62})$`);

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
export function parseHoldTarget(text: string): ParsedTarget | undefined {
  const [, kind, name] = OBJECT.exec(text) ?? [];
  if (name && (kind === "grant" || kind === "connector" || kind === "issuer" || kind === "run"))
    return { kind, name };
  const [, subject] = SUBJECT.exec(text) ?? [];
  if (subject) return { kind: "subject", name: subject };
  const [, server, tool] = TOOL.exec(text) ?? [];
  if (server && tool) return { kind: "tool", connector: server, name: tool };
  const [, connector, revision] = CREDENTIAL.exec(text) ?? [];
  return connector && revision ? { kind: "credential", connector, revision } : undefined;
}

export function isGrantHeld(holds: Snapshot["holds"], { grant }: Permit): boolean {
  return holds.size > 0 && holds.has(holdTarget.grant(grant.metadata.name));
}

/** The holds that would stop a caller whatever it asks for. */
export function targetsOf({ subject, issuer, run }: Caller): string[] {
  return [
    holdTarget.subject(subject),
    ...(issuer === undefined ? [] : [holdTarget.issuer(issuer)]),
    ...[run?.id, run?.campaign].flatMap((id) => (id === undefined ? [] : [holdTarget.run(id)])),
    ...(run?.parent ? targetsOf(run.parent) : []),
  ];
}

/** The target of a hold that revokes this caller's use of this tool under every Grant. */
export function revokingHold(snapshot: Snapshot, tool: ToolPolicy, caller: Caller): string | undefined {
  if (snapshot.holds.size === 0) return undefined;
  const targets = [...targetsOf(caller), holdTarget.tool(tool.connector.name, tool.name)];
  const revision = snapshot.credentialRevision(tool.connector);
  if (revision !== undefined) targets.push(holdTarget.credential(tool.connector.name, revision));
  return targets.find((target) => snapshot.holds.has(target));
}
