import { gitDrift } from "../../core/plan/drift.ts";
import type { DriftReport } from "../../core/plan/drift-format.ts";
import { driftMarkdown } from "../../core/plan/views/drift-markdown.ts";
import { driftText } from "../../core/plan/views/drift-terminal.ts";
import { loadConfig } from "../authoring/config.ts";
import { noteDiagnostics } from "../authoring/diagnostics.ts";
import type { Cli } from "../context.ts";

export async function driftCommand(
  cli: Cli,
  options: { discover?: boolean; format: "text" | "markdown" },
): Promise<void> {
  const desired = await loadConfig(cli);
  noteDiagnostics(cli, desired.diagnostics);
  const client = await cli.client();
  if (options.discover) cli.note("Asking the upstreams…");
  const report: DriftReport = await client.call("drift", { discover: options.discover });
  const { objects: live, owner } = await client.call("applied", {});

  if (!desired.valid) {
    report.unchecked.unshift({ type: "git", reason: "The manifests have errors, which validate lists." });
  } else if (desired.files.length === 0 && owner !== null) {
    report.unchecked.unshift({
      type: "git",
      reason: "This directory has no manifests. Name a checkout with -C.",
    });
  } else {
    // A row that was tampered with is missing from live state. It is already reported as database drift, so it
    // is not reported again as git drift.
    const tampered = new Set(
      report.drift.filter(({ type }) => type === "database").map((one) => `${one.kind}/${one.name}`),
    );
    const unapplied = gitDrift(desired.objects, live).filter(
      ({ kind, name }) => !tampered.has(`${kind}/${name}`),
    );
    report.drift = [...unapplied, ...report.drift];
  }
  cli.print(report, options.format === "markdown" ? driftMarkdown : (data) => driftText(data, cli.colors));
  if (!desired.valid) cli.exitWith(1);
  else if (report.drift.length > 0) cli.exitWith(2);
  // "No drift" would be a guess if an upstream that was asked did not answer.
  else if (options.discover && report.unchecked.some(({ type }) => type === "upstream")) cli.exitWith(1);
}
