import { isDeepStrictEqual } from "node:util";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { type Diagnostic, formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import { holdsForInvalidCommit } from "../../core/plan/invalid-commit.ts";
import type { Problem, Unapplied } from "../../core/status/format.ts";
import { formatCount, shortRevision } from "../../core/text/format.ts";
import type { Database } from "../../io/postgres/database.ts";
import { recordAdminEvent } from "../../io/postgres/tables/admin-events.ts";
import type { Generation } from "../../io/postgres/tables/generations.ts";
import { type Head, type HeadFields, swapHead } from "../../io/postgres/tables/head.ts";
import { insertCommitHolds } from "../../io/postgres/tables/holds.ts";
import { loadApplied } from "../state/applied.ts";
import { pruneGuardFault } from "./apply.ts";
import { compileRevision } from "./compile-revision.ts";
import type { ConfigSource, SourceRevision } from "./source.ts";
import { unappliedParts } from "./unapplied.ts";
import { writeObjects } from "./write.ts";

const MAX_DIAGNOSTICS = 20;

export type ReconcileResult =
  | {
      kind: "applied";
      version: string;
      generation: Generation | undefined;
      warnings: string[];
      unapplied: Unapplied[];
    }
  | { kind: "refused"; version: string; problem: Problem }
  | { kind: "moved" };

function invalidRevision(revision: SourceRevision, errors: readonly Diagnostic[]): Problem {
  const first = errors.slice(0, 1).map(formatDiagnostic);
  return {
    code: "invalid_revision",
    message: `Revision ${shortRevision(revision.id)} has ${formatCount(errors.length, "error")}. ${first}`,
    hint: "Fix it or revert it; `toolgrant validate` shows every error. The applied revision stays in force.",
    diagnostics: errors.slice(0, MAX_DIAGNOSTICS),
  };
}

/**
 * Records why a revision is not applied, and places holds on the access that it clearly removes. A broken commit
 * thus cannot keep a deleted Grant alive.
 */
async function refuse(
  db: Database,
  head: Head,
  compiled: CompiledConfig,
  fields: Partial<HeadFields> & { attemptedRevision: string; refusal: Problem },
): Promise<ReconcileResult> {
  const { attemptedRevision: revision, refusal: problem } = fields;
  if (isDeepStrictEqual({ ...head, ...fields }, head))
    return { kind: "refused", version: head.version, problem };
  const live = await loadApplied(db, head.seq);
  const held = holdsForInvalidCommit(compiled, [...live.objects.values()]);
  return db.transaction(async (tx): Promise<ReconcileResult> => {
    const version = await swapHead(tx, head, fields);
    if (version === undefined) return { kind: "moved" };
    await insertCommitHolds(
      tx,
      held,
      `Taken away by ${shortRevision(revision)}, which could not be applied.`,
    );
    await recordAdminEvent(tx, "controller", "refuse_revision", { revision, code: problem.code, held });
    return { kind: "refused", version, problem };
  });
}

/**
 * Applies a trusted revision, or records why not. Returns `moved`, and writes nothing, if the head is no longer
 * `head`.
 */
export async function reconcileRevision(
  db: Database,
  head: Head,
  source: ConfigSource,
  revision: SourceRevision,
  profile: OperatorProfile,
): Promise<ReconcileResult> {
  const { written: compiled, part } = await compileRevision(db, head, await revision.read(), profile);
  const trust =
    source.owner === null
      ? {}
      : { trustedSource: source.owner, trustedRevision: revision.id, acceptedRewind: null };
  const attempt = { ...trust, attemptedRevision: revision.id };
  if (part.kind === "invalid")
    return refuse(db, head, compiled, { ...attempt, refusal: invalidRevision(revision, part.errors) });

  const written = await writeObjects(db, head, {
    objects: part.compiled.objects,
    by: "controller",
    revision: revision.id,
    ...(await revision.describe()),
    allowsPrune: revision.allowsPrune,
    fields: { ...trust, owner: source.owner },
  });
  if (written.kind === "moved") return written;
  if (written.kind === "applied") {
    const others = part.compiled.diagnostics.filter(({ code }) => code !== "stale_pin");
    const warnings = others.slice(0, MAX_DIAGNOSTICS).map(formatDiagnostic);
    return { ...written, warnings, unapplied: unappliedParts(part) };
  }
  const { code, message } = pruneGuardFault(written.removed, written.of);
  return refuse(db, head, compiled, { ...attempt, refusal: { code, message, hint: source.pruneHint } });
}
