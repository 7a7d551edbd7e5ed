// Decides which unused and expired access can be taken out of the manifests, and why the rest stays.
import { groupedBy, sortedBy } from "../../core/collections.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import type { Test } from "../../core/manifest/manifest.ts";
import { parseExpiry } from "../../core/manifest/values.ts";
import { assumedCaller } from "../../core/policy/assumed.ts";
import { filterReaching } from "../../core/policy/audience.ts";
import { assertNoProblems } from "./draft.ts";
import { type ConfigFiles, compileWith, editManifests } from "./editor.ts";
import { addedErrors, brokenTeamFiles } from "./errors.ts";
import { withoutTools } from "./grant.ts";
import { type DeclaredOfKind, writtenObjects } from "./objects.ts";
import { grantedNames } from "./pins.ts";

/** What the operation `unused` answers. A server of the previous release sends no `digest`, `doubts` or `caveats`. */
export interface UsageReport {
  since: string;
  unused: {
    grant: string;
    tools: string[];
    changedAt: string;
    digest?: string;
    doubts?: { tool: string; message: string }[];
  }[];
  caveats?: { about: string; message: string }[];
}

interface KeepReason {
  reason: "broken" | "changed" | "on_request" | "too_new" | "pruned" | "in_doubt" | "tested";
  message: string;
}

/** One tool of one Grant. It goes unless there is a reason to keep it. */
export interface Candidate {
  grant: DeclaredOfKind<"Grant">;
  tool: string;
  isExpired: boolean;
  keep: KeepReason | undefined;
}

/** Why the lack of calls does not show that this tool is not needed. */
function weakEvidence(
  { since, caveats = [] }: UsageReport,
  usage: UsageReport["unused"][number],
  { manifest, digest }: DeclaredOfKind<"Grant">,
  tool: string,
): KeepReason | undefined {
  if (usage.digest === undefined)
    return { reason: "in_doubt", message: "The server is too old to say which version of it is applied." };
  if (usage.digest !== digest) return { reason: "changed", message: "It differs from what is applied." };
  if (manifest.spec.onRequest)
    return { reason: "on_request", message: "Access on request is meant to be rare." };
  if (!(Date.parse(usage.changedAt) <= Date.parse(since)))
    return {
      reason: "too_new",
      message: `It is new or changed since then, on ${usage.changedAt.slice(0, 10)}.`,
    };
  const pruned = caveats.find(({ about }) => about === "trail");
  if (pruned) return { reason: "pruned", message: `${pruned.message} Give a later --since.` };
  const doubt = usage.doubts?.find((one) => one.tool === tool);
  return doubt && { reason: "in_doubt", message: doubt.message };
}

function findCandidates(config: CompiledConfig, report: UsageReport, now: number): Candidate[] {
  const usages = new Map(report.unused.map((usage) => [usage.grant, usage]));
  const stopped = new Set([...brokenTeamFiles(config)].map(config.teams.folderOf));
  const grants = sortedBy(writtenObjects(config, "Grant"), ({ manifest }) => manifest.metadata.name);
  return grants.flatMap((grant) => {
    const { metadata, spec } = grant.manifest;
    const isExpired = (parseExpiry(spec.expires ?? "") ?? Infinity) <= now;
    const usage = usages.get(metadata.name);
    const keep = (tool: string): KeepReason | undefined => {
      if (stopped.has(config.teams.folderOf(grant.file)))
        return { reason: "broken", message: "Its team's folder has errors." };
      return isExpired ? undefined : usage && weakEvidence(report, usage, grant, tool);
    };
    return grantedNames(grant.manifest)
      .filter((tool) => isExpired || usage?.tools.includes(tool))
      .map((tool) => ({ grant, tool, isExpired, keep: keep(tool) }));
  });
}

function toolKey(grant: string, tool: string): string {
  return `${grant} ${tool}`;
}

/**
 * For each Grant and tool, a Test that `after` breaks and that may rely on it: the Grant reaches the caller of a failing
 * `allow` case.
 */
function testsInNeed(config: CompiledConfig, after: CompiledConfig): Map<string, Test> {
  const failures = new Set(
    addedErrors(config, after).map(({ file, line, column }) => `${file}:${line}:${column}`),
  );
  const needs = new Map<string, Test>();
  for (const { manifest: test, locate } of writtenObjects(after, "Test")) {
    const caller = assumedCaller(config.policy, test.spec.caller);
    if ("mistake" in caller) continue;
    for (const [index, { connector, tool }] of test.spec.allow.entries()) {
      const { file, line, column } = locate(["spec", "allow", index]);
      if (!failures.has(`${file}:${line}:${column}`)) continue;
      const permits = config.policy.connectors.get(connector)?.tools.get(tool)?.permits ?? [];
      for (const { grant } of filterReaching(permits, caller))
        needs.set(toolKey(grant.metadata.name, tool), test);
    }
  }
  return needs;
}

function keptForTests(
  candidates: Candidate[],
  testOf: (grant: string, tool: string) => Test | undefined,
): Candidate[] {
  return candidates.map((candidate) => {
    const test = candidate.keep ? undefined : testOf(candidate.grant.manifest.metadata.name, candidate.tool);
    if (test === undefined) return candidate;
    return { ...candidate, keep: { reason: "tested", message: `The Test ${test.metadata.name} needs it.` } };
  });
}

async function stageRemovals(
  config: CompiledConfig,
  candidates: readonly Candidate[],
  files: ConfigFiles,
): Promise<{ texts: Map<string, string>; after: CompiledConfig }> {
  const removed = groupedBy(
    candidates.filter(({ keep }) => keep === undefined),
    ({ grant }) => grant,
  );
  const edits = [...removed].map(([before, ofGrant]) => ({
    before,
    after: withoutTools(before.manifest, new Set(ofGrant.map(({ tool }) => tool))),
  }));
  const texts = await editManifests(config, edits, files);
  return { texts, after: compileWith(config, texts) };
}

/**
 * Returns each unused or expired tool with its fate, and the new text of each file that changes ("" to delete it).
 * Throws rather than add an error to the configuration.
 */
export async function removeUnused(
  config: CompiledConfig,
  report: UsageReport,
  files: ConfigFiles,
  now: number,
): Promise<{ candidates: Candidate[]; texts: Map<string, string> }> {
  const approving = new Map(
    writtenObjects(config, "Test").flatMap(({ manifest }) =>
      (manifest.spec.caller.approved ?? []).map((grant) => [grant, manifest]),
    ),
  );
  const proposed = keptForTests(findCandidates(config, report, now), (grant) => approving.get(grant));
  const trial = await stageRemovals(config, proposed, files);
  const needs = testsInNeed(config, trial.after);
  const candidates = keptForTests(proposed, (grant, tool) => needs.get(toolKey(grant, tool)));
  const { texts, after } = needs.size === 0 ? trial : await stageRemovals(config, candidates, files);
  assertNoProblems(addedErrors(config, after).map(formatDiagnostic));
  return { candidates, texts };
}
