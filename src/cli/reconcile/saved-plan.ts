import { readFile, writeFile } from "node:fs/promises";
import { compile } from "../../core/compile/compile.ts";
import { Fault, messageOf } from "../../core/fault.ts";
import { parseJson, stringifyJson } from "../../core/json-text.ts";
import type { ManifestRecord } from "../../core/manifest/manifest.ts";
import { parseManifestFile } from "../../core/manifest/parse.ts";
import { connectorAsWritten } from "../../core/manifest/templates/resolve.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import { desiredDigest } from "../../core/plan/changes.ts";
import type { Plan } from "../../core/plan/plan-format.ts";

/**
 * The file of `plan --out`. It holds the manifests too, so that `apply --plan` applies exactly what was
 * reviewed.
 */
export interface SavedPlan extends Plan {
  revision: string | null;
  objects: ManifestRecord[];
}

export async function savePlan(path: string, saved: SavedPlan): Promise<void> {
  await writeFile(path, `${stringifyJson(saved, 2)}\n`).catch((error) => {
    throw new Fault(
      "write_failed",
      `Cannot save the plan: ${messageOf(error)}`,
      "Give --out a file that you can write.",
    );
  });
}

/** The file may have been edited, so its manifests are checked again. Returns undefined if they fail. */
function revalidate(
  { formatVersion, objects, desiredDigest: digest, holds }: SavedPlan,
  profile: OperatorProfile,
): ManifestRecord[] | undefined {
  if (formatVersion !== 1 || !Array.isArray(holds)) return undefined;
  const files = objects.map(({ manifest, file, line }) => {
    const written = manifest.kind === "Connector" ? connectorAsWritten(manifest) : manifest;
    const parsed = parseManifestFile(String(file), Buffer.from(stringifyJson(written)));
    return { ...parsed, objects: parsed.objects.map((object) => ({ ...object, line: Number(line) || 1 })) };
  });
  const compiled = compile(files, profile);
  return compiled.valid && desiredDigest(compiled.objects) === digest ? compiled.objects : undefined;
}

export async function loadPlan(path: string, profile: OperatorProfile): Promise<SavedPlan> {
  const bytes = await readFile(path).catch((error) => {
    throw new Fault(
      "read_failed",
      `Cannot read the plan: ${messageOf(error)}`,
      "Save one with `toolgrant plan --out`.",
    );
  });
  try {
    const saved: SavedPlan = parseJson(new TextDecoder().decode(bytes));
    const objects = revalidate(saved, profile);
    if (objects) return { ...saved, objects };
  } catch {
    // Whatever is wrong with it, the remedy is the same.
  }
  throw new Fault(
    "invalid_plan",
    `${path} is not a saved plan, or was edited, or was made with other templates or without TOOLGRANT_STRICT.`,
    "Save one with `toolgrant plan --out`.",
  );
}
