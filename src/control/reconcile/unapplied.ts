// Says what the controller left out of a revision that it applied.
import { groupedBy } from "../../core/collections.ts";
import type { ApplicablePart, StoppedFolder } from "../../core/compile/applicable.ts";
import type { ObjectError } from "../../core/compile/report.ts";
import { formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import type { Unapplied } from "../../core/status/format.ts";
import { formatCount, truncatedList } from "../../core/text/format.ts";

/** Both bound what `status` carries. `validate` lists everything. */
const MAX_STALE_GRANTS = 100;
const MAX_DIAGNOSTICS = 5;

function stoppedFolder({ folder, errors, kept, dropped }: StoppedFolder): Unapplied {
  const first = errors.slice(0, 1).map(formatDiagnostic);
  const stay =
    kept.length === 0
      ? "None of its Grants is in force."
      : `Its last good Grants stay in force: ${truncatedList(kept, 5)}.`;
  const gone =
    dropped.length === 0 ? "" : ` These no longer fit, and are removed: ${truncatedList(dropped, 5)}.`;
  return {
    code: "folder_stopped",
    name: folder,
    message: `${folder} has ${formatCount(errors.length, "error")}, so its changes are not applied. ${first}`,
    hint: `Fix it or revert it; \`toolgrant validate\` shows every error. ${stay}${gone}`,
    diagnostics: errors.slice(0, MAX_DIAGNOSTICS),
  };
}

function staleGrant([name, errors]: [string, ObjectError[]], isKept: boolean): Unapplied {
  const diagnostics = errors.slice(0, MAX_DIAGNOSTICS).map(({ diagnostic }) => diagnostic);
  return {
    code: "stale_pin",
    name,
    message: `${formatCount(errors.length, "tool")} of Grant ${name} ${errors.length === 1 ? "is" : "are"} withheld. ${diagnostics.slice(0, 1).map(formatDiagnostic)}`,
    hint: `Only the tools with a stale pin are withheld.${isKept ? " Its folder has errors, so a pin that moves is not applied until they are fixed." : ""}`,
    diagnostics,
  };
}

export function unappliedParts({ compiled, stopped }: ApplicablePart): Unapplied[] {
  const stalePins = compiled.objectErrors.filter(({ diagnostic }) => diagnostic.code === "stale_pin");
  const byGrant = [...groupedBy(stalePins, ({ object }) => object.manifest.metadata.name)];
  const kept = new Set(stopped.flatMap((folder) => folder.kept));
  const stale = byGrant.slice(0, MAX_STALE_GRANTS).map((entry) => staleGrant(entry, kept.has(entry[0])));
  return [...stopped.map(stoppedFolder), ...stale];
}
