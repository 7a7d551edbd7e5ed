// What `toolgrant grant` says about the Grant that it wrote.
import { staleTools } from "../../control/authoring/pins.ts";
import type { Grant, Review } from "../../core/manifest/manifest.ts";
import { parseExpiry } from "../../core/manifest/values.ts";
import { describeApprovalAndRate, describeAudience, describeRule } from "../../core/policy/describe.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { toRuleList } from "../../core/policy/template-rules.ts";
import { quoted } from "../../core/text/escape.ts";
import { alignColumns } from "../../core/text/format.ts";
import type { Cli } from "../context.ts";

/**
 * Describes what the Grant allows. The rules come from the compiled policy, so they include the template's.
 */
export function grantedToolLines(manifest: Grant, { connectors }: Policy): string[] {
  const { metadata, spec } = manifest;
  const connector = [...connectors.values()].find(
    ({ review }) => review?.manifest.metadata.name === spec.review,
  );
  const rows = spec.tools.map((tool) => {
    const permit = connector?.tools
      .get(tool.name)
      ?.permits.find(({ grant }) => grant.metadata.name === metadata.name);
    const rules = permit?.rules ?? [...toRuleList(spec.arguments), ...toRuleList(tool.arguments)];
    return [
      `  ${tool.name}`,
      rules.map(({ path, rule }) => describeRule(path, rule)).join("; ") || "any arguments",
    ];
  });
  const conditions = [
    ...(spec.expires === undefined ? [] : [`until ${spec.expires}`]),
    ...describeApprovalAndRate(manifest),
  ];
  return [`Granted to ${[describeAudience(spec.to), ...conditions].join(", ")}:`, ...alignColumns(rows)];
}

/** The tools whose pins were stale and have moved, which accepts what the Review has changed in them. */
export function repinnedTools(before: Grant | undefined, after: Grant, review: Review | undefined): string[] {
  const { tools, pins, reviewDigest } = after.spec;
  if (!review || before?.spec.review !== after.spec.review || (pins ?? reviewDigest) === undefined) return [];
  const stale = staleTools(after, review);
  return staleTools(before, review).filter(
    (tool) => !stale.includes(tool) && tools.some(({ name }) => name === tool),
  );
}

export function noteLostAccess(cli: Cli, before: Grant | undefined, after: Grant): void {
  const kept = new Set(after.spec.tools.map((tool) => tool.name));
  for (const tool of before?.spec.tools ?? []) {
    const rules = Object.keys(tool.arguments).map(quoted).join(", ");
    if (!kept.has(tool.name))
      cli.note(`No longer granted: ${quoted(tool.name)}${rules && `, and its rules on ${rules} are gone`}.`);
  }
  const { expires } = after.spec;
  if (expires !== undefined && (parseExpiry(expires) ?? 0) <= Date.now())
    cli.note("warning: this Grant has already expired.");
}
