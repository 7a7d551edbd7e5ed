import { type Applicable, applicablePart } from "../../core/compile/applicable.ts";
import { type CompiledConfig, compile } from "../../core/compile/compile.ts";
import { isBoundary, type LiveObjects } from "../../core/compile/teams.ts";
import type { ParsedFile } from "../../core/manifest/parsed-file.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import type { Database } from "../../io/postgres/database.ts";
import type { Head } from "../../io/postgres/tables/head.ts";
import { readHolds } from "../../io/postgres/tables/holds.ts";
import { loadApplied } from "../state/applied.ts";

/**
 * The live objects, less the Grants that an invalid commit has taken away. Their holds end with this apply, and a
 * stopped folder must not bring them back.
 */
async function readObjectsInForce(db: Database, head: Head): Promise<LiveObjects> {
  const objects = new Map((await loadApplied(db, head.seq)).objects);
  for (const { target, until } of await readHolds(db))
    if (until === "valid-commit") objects.delete(target.replace(/^grant\//, "Grant/"));
  return objects;
}

/** Compiles a revision, and finds what can be applied of it. Only one with errors and teams needs the live objects. */
export async function compileRevision(
  db: Database,
  head: Head,
  files: readonly ParsedFile[],
  profile: OperatorProfile,
): Promise<{ written: CompiledConfig; part: Applicable }> {
  const alone = compile(files, profile);
  if (alone.valid || !files.some(({ objects }) => objects.some(isBoundary)))
    return { written: alone, part: applicablePart(alone, new Map()) };
  const live = await readObjectsInForce(db, head);
  const written = compile(files, profile, live);
  return { written, part: applicablePart(written, live) };
}
