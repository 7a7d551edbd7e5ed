// Checks each Review: its tool definitions, its Connector, and the tool names that agents see.
import { toolDigest } from "../catalog/digests.ts";
import { inspectTool } from "../catalog/inspect.ts";
import { memoize } from "../collections.ts";
import { type ConnectorLimits, DEFAULT_LIMITS, limitsOf, MAX_LIMIT_FACTOR } from "../manifest/limits.ts";
import type { Connector, Review, ReviewedTool } from "../manifest/manifest.ts";
import type { ParsedManifest } from "../manifest/parsed-file.ts";
import { exposedNameOf, MAX_EXPOSED_NAME_LENGTH } from "../policy/build.ts";
import { quoted } from "../text/escape.ts";
import type { ManifestRegistry } from "./registry.ts";
import { type DiagnosticReport, fileAndLine } from "./report.ts";
import { templateProblems } from "./reviewable.ts";

/** Used for a Review whose Connector cannot be read, since that Connector may have raised its limit. */
const LOOSEST_LIMITS: ConnectorLimits = {
  ...DEFAULT_LIMITS,
  schemaBytes: DEFAULT_LIMITS.schemaBytes * MAX_LIMIT_FACTOR,
};

type ReviewedToolError = { code: string; message: string };

/**
 * Tool errors for each parsed Review and set of limits, so that a sync does not inspect the tools of an
 * unchanged Review again.
 */
const toolErrorCache = memoize((_review: Review) => new Map<string, [string, ReviewedToolError][]>());

function notReviewable(name: string, problems: string[]): ReviewedToolError {
  const message = `Tool ${quoted(name)} cannot be reviewed. ${problems.join(" ")} Remove it from the Review.`;
  return { code: "tool_not_reviewable", message };
}

function checkTool(
  name: string,
  { digest, definition }: ReviewedTool,
  review: Review,
  limits: ConnectorLimits,
): ReviewedToolError | undefined {
  if (Object.hasOwn(definition, "name") || toolDigest(name, definition) !== digest) {
    const message = `The definition of ${quoted(name)} does not match its digest, so one of them was edited by hand. Undo the edit, or run "toolgrant review ${review.metadata.name}".`;
    return { code: "definition_edited", message };
  }
  const { problems } = inspectTool({ name, digest, definition, requiresTasks: false }, limits);
  return problems.length === 0 ? undefined : notReviewable(name, problems);
}

function checkTools(review: Review, limits: ConnectorLimits): [string, ReviewedToolError][] {
  const key = JSON.stringify(limits);
  const errors =
    toolErrorCache(review).get(key) ??
    Object.entries(review.spec.tools).flatMap(([name, tool]): [string, ReviewedToolError][] => {
      const error = checkTool(name, tool, review, limits);
      return error === undefined ? [] : [[name, error]];
    });
  toolErrorCache(review).set(key, errors);
  return errors;
}

function checkToolsAgainstTemplate(
  review: Review,
  connector: Connector,
  known: [string, ReviewedToolError][],
): [string, ReviewedToolError][] {
  if (connector.spec.template === undefined) return [];
  const invalidTools = new Set(known.map(([name]) => name));
  return Object.entries(review.spec.tools).flatMap(([name, tool]): [string, ReviewedToolError][] => {
    const problems = invalidTools.has(name) ? [] : templateProblems(connector, name, tool);
    return problems.length === 0 ? [] : [[name, notReviewable(name, problems)]];
  });
}

function checkAgainstConnector(
  review: ParsedManifest<Review>,
  { metadata, spec }: Connector,
  report: DiagnosticReport,
): void {
  const { url, credentialRevision } = review.manifest.spec;
  const reviewCommand = `"toolgrant review ${review.manifest.metadata.name}"`;
  // The message quotes neither URL, because a query string can hold a token.
  if (url !== spec.url) {
    const message = `This Review is of another URL than Connector ${quoted(metadata.name)} has. A new URL needs a new review: run ${reviewCommand}.`;
    report.error(review, ["spec", "url"], "review_url_differs", message);
  }
  if (spec.auth.type !== "none" && spec.auth.revision !== credentialRevision) {
    const message = `Calls use credential revision ${quoted(credentialRevision)}, while Connector ${quoted(metadata.name)} is at ${quoted(spec.auth.revision)}. Run ${reviewCommand} to finish the rotation.`;
    report.warning(review, ["spec", "credentialRevision"], "rotation_unfinished", message);
  }
}

function checkExposedNames(reviews: Iterable<ParsedManifest<Review>>, report: DiagnosticReport): void {
  const owners = new Map<string, { review: ParsedManifest<Review>; tool: string }>();
  for (const review of reviews) {
    for (const [tool, reviewed] of Object.entries(review.manifest.spec.tools)) {
      const exposed = exposedNameOf(review.manifest.spec.connector, tool, reviewed);
      const path = reviewed.as === undefined ? ["spec", "tools", tool] : ["spec", "tools", tool, "as"];
      const owner = owners.get(exposed);
      if (exposed.length > MAX_EXPOSED_NAME_LENGTH) {
        const message = `Agents would see this tool as ${quoted(exposed)}, which is over ${MAX_EXPOSED_NAME_LENGTH} characters. Give it a shorter name with "as".`;
        report.error(review, path, "exposed_name_too_long", message);
      } else if (owner !== undefined) {
        const message = `Agents would see both ${quoted(tool)} and ${quoted(owner.tool)} (${fileAndLine(owner.review)}) as ${quoted(exposed)}. Give one another name with "as".`;
        report.error(review, path, "exposed_name_collision", message);
      } else owners.set(exposed, { review, tool });
    }
  }
}

/**
 * Returns the names of the tools that have errors, by Review, so that Grants are not checked against their
 * definitions.
 */
export function checkReviews(registry: ManifestRegistry, report: DiagnosticReport): Map<Review, Set<string>> {
  const invalidTools = new Map<Review, Set<string>>();
  const byConnector = new Map<string, ParsedManifest<Review>>();
  for (const review of registry.all("Review")) {
    const { connector: name } = review.manifest.spec;
    const connector = registry.resolve("Connector", name, review, ["spec", "connector"])?.manifest;
    if (connector !== undefined) checkAgainstConnector(review, connector, report);

    const first = byConnector.get(name);
    if (first === undefined) byConnector.set(name, review);
    else {
      const message = `Connector ${quoted(name)} already has the Review ${quoted(first.manifest.metadata.name)} (${fileAndLine(first)}). Keep all its tools in one Review.`;
      report.error(review, ["spec", "connector"], "second_review", message);
    }

    const limits = connector === undefined ? LOOSEST_LIMITS : limitsOf(connector);
    const definitionErrors = checkTools(review.manifest, limits);
    const errors =
      connector === undefined
        ? definitionErrors
        : [...definitionErrors, ...checkToolsAgainstTemplate(review.manifest, connector, definitionErrors)];
    for (const [tool, { code, message }] of errors)
      report.error(review, ["spec", "tools", tool], code, message);
    if (errors.length > 0) invalidTools.set(review.manifest, new Set(errors.map(([tool]) => tool)));
  }
  checkExposedNames(byConnector.values(), report);
  return invalidTools;
}
