import { MAX_EXPOSED_NAME_LENGTH } from "../policy/build.ts";
import type { Policy } from "../policy/snapshot.ts";
import { quoted } from "../text/escape.ts";
import type { ManifestRegistry } from "./registry.ts";
import type { DiagnosticReport } from "./report.ts";

/** Cursor drops a tool if `SERVER:TOOL` is over 60 characters. This is the server's name in the set-up that we print. */
const MAX_NAME_IN_CURSOR = 60 - "toolgrant:".length;

/** Warns about a granted tool whose name is legal, but which a common client leaves out. */
export function checkClientLimits(
  policy: Policy,
  registry: ManifestRegistry,
  report: DiagnosticReport,
): void {
  for (const review of registry.all("Review")) {
    const connector = policy.connectors.get(review.manifest.spec.connector);
    if (connector?.review?.manifest !== review.manifest) continue;
    for (const { name, exposedName, reviewed, permits } of connector.tools.values()) {
      if (permits.length === 0) continue;
      // A longer name is an error already.
      if (exposedName.length <= MAX_NAME_IN_CURSOR || exposedName.length > MAX_EXPOSED_NAME_LENGTH) continue;
      const path = ["spec", "tools", name, ...(reviewed.as === undefined ? [] : ["as"])];
      const message = `Cursor drops ${quoted(exposedName)}, since with the server's name ("toolgrant:") it is over 60 characters. Give it a name of up to ${MAX_NAME_IN_CURSOR} with "as".`;
      report.warning(review, path, "exposed_name_long", message);
    }
  }
}
