import { writtenNames } from "../../control/authoring/objects.ts";
import { type Candidate, removeUnused } from "../../control/authoring/remove-unused.ts";
import { groupedBy } from "../../core/collections.ts";
import { fatalErrors } from "../../core/compile/applicable.ts";
import { Fault } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";
import { truncatedList } from "../../core/text/format.ts";
import { loadConfig } from "../authoring/config.ts";
import { noteDiagnostics } from "../authoring/diagnostics.ts";
import { writeEditedFiles } from "../authoring/files.ts";
import { noteNext } from "../authoring/next-step.ts";
import { filesIn } from "../authoring/stage.ts";
import type { Cli } from "../context.ts";
import { invalidFlag, parseTimeFlag } from "../flag-values.ts";
import { shortTime, table } from "../views.ts";

interface Entry {
  grant: string;
  file: string;
  tools: string[];
  /** Whether these are all the Grant's tools. */
  whole: boolean;
  reason: string;
  message: string;
}

/** One entry for each Grant and reason. */
function toEntries(candidates: readonly Candidate[], since: string): Entry[] {
  const groups = groupedBy(candidates, ({ grant, keep }) =>
    JSON.stringify([grant.file, grant.manifest.metadata.name, keep?.message]),
  );
  return [...groups.values()].map((group) => {
    const { grant, isExpired, keep } = group[0] as Candidate;
    const { metadata, spec } = grant.manifest;
    const removal = isExpired
      ? { reason: "expired", message: `It has expired (${spec.expires}).` }
      : { reason: "unused", message: `Not called since ${shortTime(since)}.` };
    const tools = group.map(({ tool }) => tool);
    const whole = tools.length === spec.tools.length;
    return { grant: metadata.name, file: grant.file, tools, whole, ...(keep ?? removal) };
  });
}

function entryTable(heading: string, entries: readonly Entry[]): string[] {
  const rows = entries.map(({ grant, file, tools, whole, message }) => [
    grant,
    file,
    `${whole ? "all: " : ""}${tools.join(", ")}`,
    message,
  ]);
  return rows.length === 0 ? [] : [table([heading, "WHERE", "TOOLS", "WHY"], rows), ""];
}

export async function removeUnusedCommand(cli: Cli, options: { since: string }): Promise<void> {
  const since = parseTimeFlag("--since", options.since);
  if (Date.parse(since) > Date.now())
    throw invalidFlag("--since", options.since, "That is in the future, so all access would look unused.");
  const config = await loadConfig(cli);
  const errors = fatalErrors(config);
  if (errors.length > 0) {
    noteDiagnostics(cli, errors);
    const hint = "Fix what is listed above, and run this again.";
    throw new Fault(
      "invalid_config",
      "The Tests cannot show which access is needed while there are errors.",
      hint,
    );
  }
  const report = await (await cli.client()).call("unused", { since });
  const { candidates, texts } = await removeUnused(config, report, filesIn(cli.dir), Date.now());
  await writeEditedFiles(cli.dir, texts);

  const removed = toEntries(
    candidates.filter(({ keep }) => keep === undefined),
    since,
  );
  const kept = toEntries(
    candidates.filter(({ keep }) => keep !== undefined),
    since,
  );
  const files = [...texts].map(([file, text]) => ({ file, action: text === "" ? "deleted" : "updated" }));
  const fileLines = files.map(
    ({ file, action }) => `${action === "deleted" ? "Deleted" : "Updated"} ${escapeLine(file)}.`,
  );
  cli.print({ since, removed, kept, files }, () =>
    [
      ...entryTable("REMOVED", removed),
      ...entryTable("KEPT", kept),
      ...(files.length === 0 ? ["Nothing was removed."] : fileLines),
    ].join("\n"),
  );
  const written = new Set(writtenNames(config, "Grant"));
  const elsewhere = report.unused.map(({ grant }) => grant).filter((grant) => !written.has(grant));
  if (elsewhere.length > 0)
    cli.note(`Applied and unused, but not in this directory: ${truncatedList(elsewhere, 10)}.`);
  if (files.length > 0) noteNext(cli, "plan");
}
