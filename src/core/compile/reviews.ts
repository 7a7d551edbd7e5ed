import { toolDigest } from "../catalog/digests.ts";
import { inspectTool } from "../catalog/inspect.ts";
import { DEFAULT_LIMITS, type Limits, limitsOf, MOST_RAISED } from "../manifest/limits.ts";
import type { Connector, Review, ReviewedTool } from "../manifest/manifest.ts";
import type { Declared } from "../manifest/parsed.ts";
import { memoize } from "../memoize.ts";
import { exposedNameOf, LONGEST_EXPOSED_NAME } from "../policy/names.ts";
import { quoted } from "../text/inert.ts";
import type { Registry } from "./registry.ts";
import { placeOf, type Report } from "./report.ts";
import { templateProblems } from "./reviewable.ts";

/** For a Review whose Connector cannot be read, and so may have raised its limit. */
const LOOSEST_LIMITS: Limits = { ...DEFAULT_LIMITS, schemaBytes: DEFAULT_LIMITS.schemaBytes * MOST_RAISED };

type Flaw = { code: string; message: string };

/** By limits, for as long as the parsed Review is reused: a sync does not inspect every tool again. */
const knownFlaws = memoize((_review: Review) => new Map<string, [string, Flaw][]>());

function notReviewable(name: string, problems: string[]): Flaw {
  const message = `Tool ${quoted(name)} cannot be reviewed. ${problems.join(" ")} Remove it from the Review.`;
  return { code: "tool_not_reviewable", message };
}

function flawOf(
  name: string,
  { digest, definition }: ReviewedTool,
  review: Review,
  limits: Limits,
): Flaw | undefined {
  if (Object.hasOwn(definition, "name") || toolDigest(name, definition) !== digest) {
    const message = `The definition of ${quoted(name)} does not match its digest, so one of them was edited by hand. Undo the edit, or run "toolgrant review ${review.metadata.name}".`;
    return { code: "definition_edited", message };
  }
  const { problems } = inspectTool({ name, digest, definition, requiresTasks: false }, limits);
  return problems.length === 0 ? undefined : notReviewable(name, problems);
}

function flawsOf(review: Review, limits: Limits): [string, Flaw][] {
  const key = JSON.stringify(limits);
  const flaws =
    knownFlaws(review).get(key) ??
    Object.entries(review.spec.tools).flatMap(([name, tool]): [string, Flaw][] => {
      const flaw = flawOf(name, tool, review, limits);
      return flaw === undefined ? [] : [[name, flaw]];
    });
  knownFlaws(review).set(key, flaws);
  return flaws;
}

function templateFlaws(review: Review, connector: Connector, known: [string, Flaw][]): [string, Flaw][] {
  if (connector.spec.template === undefined) return [];
  const flawed = new Set(known.map(([name]) => name));
  return Object.entries(review.spec.tools).flatMap(([name, tool]): [string, Flaw][] => {
    const problems = flawed.has(name) ? [] : templateProblems(connector, name, tool);
    return problems.length === 0 ? [] : [[name, notReviewable(name, problems)]];
  });
}

function checkAgainstConnector(
  review: Declared<Review>,
  { metadata, spec }: Connector,
  report: Report,
): void {
  const { url, credentialRevision } = review.manifest.spec;
  const again = `"toolgrant review ${review.manifest.metadata.name}"`;
  // Neither URL is quoted: a query string can hold a token.
  if (url !== spec.url) {
    const message = `This Review is of another URL than Connector ${quoted(metadata.name)} has. A new URL needs a new review: run ${again}.`;
    report.error(review, ["spec", "url"], "review_url_differs", message);
  }
  if (spec.auth.type !== "none" && spec.auth.revision !== credentialRevision) {
    const message = `Calls use credential revision ${quoted(credentialRevision)}, while Connector ${quoted(metadata.name)} is at ${quoted(spec.auth.revision)}. Run ${again} to finish the rotation.`;
    report.warning(review, ["spec", "credentialRevision"], "rotation_unfinished", message);
  }
}

function checkExposedNames(reviews: Iterable<Declared<Review>>, report: Report): void {
  const owners = new Map<string, { review: Declared<Review>; tool: string }>();
  for (const review of reviews) {
    for (const [tool, reviewed] of Object.entries(review.manifest.spec.tools)) {
      const exposed = exposedNameOf(review.manifest.spec.connector, tool, reviewed);
      const path = reviewed.as === undefined ? ["spec", "tools", tool] : ["spec", "tools", tool, "as"];
      const owner = owners.get(exposed);
      if (exposed.length > LONGEST_EXPOSED_NAME) {
        const message = `Agents would see this tool as ${quoted(exposed)}, which is over ${LONGEST_EXPOSED_NAME} characters. Give it a shorter name with "as".`;
        report.error(review, path, "exposed_name_too_long", message);
      } else if (owner !== undefined) {
        const message = `Agents would see both ${quoted(tool)} and ${quoted(owner.tool)} (${placeOf(owner.review)}) as ${quoted(exposed)}. Give one another name with "as".`;
        report.error(review, path, "exposed_name_collision", message);
      } else owners.set(exposed, { review, tool });
    }
  }
}

/** Returns, for each Review that has any, the tools whose definitions nothing should be checked against. */
export function checkReviews(registry: Registry, report: Report): Map<Review, Set<string>> {
  const flawed = new Map<Review, Set<string>>();
  const byConnector = new Map<string, Declared<Review>>();
  for (const review of registry.all("Review")) {
    const { connector: name } = review.manifest.spec;
    const connector = registry.resolve("Connector", name, review, ["spec", "connector"])?.manifest;
    if (connector !== undefined) checkAgainstConnector(review, connector, report);

    const first = byConnector.get(name);
    if (first === undefined) byConnector.set(name, review);
    else {
      const message = `Connector ${quoted(name)} already has the Review ${quoted(first.manifest.metadata.name)} (${placeOf(first)}). Keep all its tools in one Review.`;
      report.error(review, ["spec", "connector"], "second_review", message);
    }

    const own = flawsOf(review.manifest, connector === undefined ? LOOSEST_LIMITS : limitsOf(connector));
    const flaws = connector === undefined ? own : [...own, ...templateFlaws(review.manifest, connector, own)];
    for (const [tool, { code, message }] of flaws)
      report.error(review, ["spec", "tools", tool], code, message);
    if (flaws.length > 0) flawed.set(review.manifest, new Set(flaws.map(([tool]) => tool)));
  }
  checkExposedNames(byConnector.values(), report);
  return flawed;
}
