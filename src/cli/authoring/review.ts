import picocolors from "picocolors";
import { type Choice, type Chosen, chooseTools } from "../../control/authoring/choose.ts";
import { errorsOf } from "../../control/authoring/diagnostics.ts";
import { refuseIf } from "../../control/authoring/draft.ts";
import type { Edit } from "../../control/authoring/edit.ts";
import { grantsOf, reviewOf } from "../../control/authoring/objects.ts";
import { repinned } from "../../control/authoring/refresh.ts";
import { chosenReview } from "../../control/authoring/review.ts";
import type { Catalog } from "../../core/catalog/catalog.ts";
import { reviewDigest } from "../../core/catalog/digests.ts";
import type { Compiled } from "../../core/compile/compile.ts";
import { Fault } from "../../core/fault.ts";
import { discoveryLimits, limitsOf } from "../../core/manifest/limits.ts";
import type { Connector, Placed, Review } from "../../core/manifest/manifest.ts";
import { count } from "../../core/text/count.ts";
import { quoted } from "../../core/text/inert.ts";
import type { Cli } from "../context.ts";
import { commandLine, nameProblems, noteNext, shellWord } from "./advice.ts";
import { type Change, describeChange, stage } from "./change.ts";
import { loadConfig } from "./config.ts";
import { noteDiagnostics } from "./diagnostics.ts";
import { writeAll } from "./files.ts";
import { findObject, requireConnector } from "./lookup.ts";
import { choiceOf, flagProblems, type ReviewOptions } from "./review-flags.ts";
import { changedLines, reportLines, reportOf } from "./review-view.ts";
import { readSavedCatalog } from "./saved-catalog.ts";
import { fetchCatalog } from "./upstream.ts";

/** `name` is the Connector's, or that of a Review which was named otherwise. */
function subjectOf(
  cli: Cli,
  compiled: Compiled,
  name: string,
): { connector: Connector; before?: Placed<Review> } {
  const ofConnector = reviewOf(compiled, name);
  const before = findObject(cli, compiled, "Review", ofConnector?.manifest.metadata.name ?? name);
  const connector = before?.manifest.spec.connector ?? name;
  if (connector !== name && compiled.policy.connectors.has(name)) {
    refuseIf([
      `The Review ${quoted(name)} is of the Connector ${quoted(connector)}. Rename that Review first.`,
    ]);
  }
  return { connector: requireConnector(cli, compiled, connector), before };
}

async function catalogOf(cli: Cli, connector: Connector, options: ReviewOptions): Promise<Catalog> {
  const catalog = await (options.catalog === undefined
    ? fetchCatalog(cli, connector, options.yes)
    : readSavedCatalog(
        cli.host.cwd,
        options.catalog,
        discoveryLimits(limitsOf(connector), cli.settings.strict),
      ));
  if (options.digest === undefined || options.digest === catalog.digest) return catalog;
  throw new Fault(
    "catalog_changed",
    `The catalog's digest is ${catalog.digest}, not the one given.`,
    "Nothing was changed. Read the catalog again with `toolgrant discover`.",
  );
}

function stalePins(compiled: Compiled, review: Review): Edit[] {
  const digest = reviewDigest(review);
  return grantsOf(compiled, review)
    .filter(({ manifest }) => (manifest.spec.reviewDigest ?? digest) !== digest)
    .map((before) => ({ before, after: repinned(before.manifest, digest) }));
}

function noteChoices(cli: Cli, review: Review, chosen: Chosen): void {
  const { name } = review.metadata;
  for (const [tool, as] of chosen.renamed) {
    cli.note(
      `Agents will see ${quoted(tool)} as ${as}, since its usual name is too long or taken; --as changes that.`,
    );
  }
  if (chosen.outdated.length > 0) {
    const command = commandLine(cli, `review ${name}`);
    cli.note(
      `Changed or gone upstream, and left as reviewed: ${chosen.outdated.map(quoted).join(", ")}. See \`${command}\`.`,
    );
  }
}

function noteWhatFollows(
  cli: Cli,
  name: string,
  change: Change,
  { staleGrants, isGranted, catalog }: { staleGrants: string[]; isGranted: boolean; catalog?: string },
): void {
  const broken = errorsOf(change.consequences).filter(({ code }) => code !== "stale_pin");
  noteDiagnostics(cli, broken);
  if (staleGrants.length > 0) {
    cli.note(
      `These Grants pin an older Review, and fail validation until the pins move: ${staleGrants.join(", ")}.`,
    );
    noteNext(cli, `review ${name} --update-grants${catalog ? ` --catalog ${shellWord(catalog)}` : ""}`);
  } else if (broken.length > 0) cli.note(`Next: fix the errors above, then ${commandLine(cli, "validate")}`);
  else if (isGranted) noteNext(cli, "plan");
  else noteNext(cli, `grant NAME --review ${name} --tools TOOL,TOOL --groups GROUP`);
}

export async function review(cli: Cli, name: string, options: ReviewOptions): Promise<void> {
  const compiled = await loadConfig(cli);
  const problems = flagProblems(options);
  if (nameProblems(name).length > 0) refuseIf([...nameProblems(name), ...problems]);
  const { connector, before } = subjectOf(cli, compiled, name);
  let choice: Choice = choiceOf(options);
  const mustAsk = before === undefined && !(options.read || options.write || options.all);
  if (mustAsk && !cli.interactive) {
    problems.push(
      `Name the tools with --read a,b and --write c, or take --all. \`${commandLine(cli, `discover ${name}`)}\` lists them.`,
    );
  }
  refuseIf(problems);

  const limits = limitsOf(connector);
  const catalog = await catalogOf(cli, connector, options);
  if (mustAsk)
    choice = { ...choice, ...(await (await import("./picker.ts")).pickTools(cli, catalog, connector)) };
  const chosen = chooseTools(
    {
      policy: compiled.policy,
      connector,
      review: before?.manifest,
      catalog,
      strict: compiled.profile.strict,
    },
    choice,
  );
  const wanted = chosenReview(connector, before?.manifest, catalog, chosen, options.onChange);
  const after = wanted.manifest;
  const pins = stalePins(compiled, after);
  const change = await stage(cli, compiled, before, wanted, options.updateGrants ? pins : []);
  await writeAll(cli.dir, change.files);

  const report = reportOf(before?.manifest, after, chosen, catalog, limits);
  const pinned = pins.map((edit) => edit.before.manifest.metadata.name);
  const [updatedGrants, staleGrants] = options.updateGrants ? [pinned, []] : [[], pinned];
  const catalogMoved = before !== undefined && before.manifest.spec.discovery !== catalog.digest;
  cli.print({ ...report, file: change.file, action: change.action, updatedGrants, staleGrants }, () =>
    [
      ...reportLines(report, catalogMoved, cli.colors),
      `${describeChange(change)}: ${count(report.tools.length, "tool")} of the catalog's ${catalog.tools.length}.`,
      ...(updatedGrants.length > 0 ? [`Moved the pins of ${updatedGrants.join(", ")}.`] : []),
    ].join("\n"),
  );
  // A script may throw the JSON away; whoever reads its log must still see what was accepted.
  if (cli.json) for (const line of changedLines(report, picocolors.createColors(false))) cli.note(line);
  noteChoices(cli, after, chosen);
  const isGranted = grantsOf(compiled, after).length > 0;
  noteWhatFollows(cli, after.metadata.name, change, { staleGrants, isGranted, catalog: options.catalog });
}
