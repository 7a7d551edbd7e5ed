import { assertNoProblems, type ManifestDraft, objectNameProblems } from "../../control/authoring/draft.ts";
import { draftGrant, type GrantChanges } from "../../control/authoring/grant.ts";
import type { CompiledConfig } from "../../core/compile/compile.ts";
import { errorsOf, formatDiagnostic } from "../../core/manifest/diagnostics.ts";
import { diffManifest } from "../../core/manifest/diff.ts";
import type { Grant, Review } from "../../core/manifest/manifest.ts";
import { parseExpiry } from "../../core/manifest/values.ts";
import { formatDiff } from "../../core/plan/views/terminal.ts";
import { describeApprovalAndRate, describeAudience, describeRule } from "../../core/policy/describe.ts";
import type { Policy } from "../../core/policy/snapshot.ts";
import { toRuleList } from "../../core/policy/template-rules.ts";
import { ownToolName } from "../../core/policy/tool-names.ts";
import { quoted } from "../../core/text/escape.ts";
import { alignColumns } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import type { Cli } from "../context.ts";
import { findObject, loadConfig, noSuchObjectMessage } from "./config.ts";
import { noteDiagnostics } from "./diagnostics.ts";
import { writeConfigFiles } from "./files.ts";
import { commandLine, noteNext } from "./next-step.ts";
import { applyRuleFlags, type RuleOptions } from "./rule-flags.ts";
import { describeChange, stageInDirectory } from "./stage.ts";

interface GrantOptions extends RuleOptions {
  review?: string;
  tools?: string[];
  groups?: string[];
  subjects?: string[];
  everyone?: true;
  project?: string;
  repository?: string;
  roles?: string[];
  stages?: string[];
  approvalBy?: string[];
  approval?: boolean;
  rate?: string;
  expires?: string;
  description?: string;
  pin?: GrantChanges["pin"];
}

const AUDIENCE_FIELDS = ["project", "repository", "roles", "stages", "groups", "subjects"] as const;

function flagProblems(options: GrantOptions, isNew: boolean): string[] {
  const { review, tools, everyone } = options;
  const given = AUDIENCE_FIELDS.filter((field) => options[field] !== undefined).map((field) => `--${field}`);
  return [
    isNew && review === undefined && "A new Grant needs --review, the Review that has its tools.",
    isNew && tools === undefined && "A new Grant needs --tools a,b.",
    isNew &&
      !everyone &&
      given.length === 0 &&
      "A new Grant needs --groups, --subjects, --project or --everyone.",
    everyone && given.length > 0 && `--everyone cannot go with ${given.join(" or ")}.`,
    options.approvalBy && options.approval === false && "--approval-by cannot go with --no-approval.",
  ].filter((problem) => typeof problem === "string");
}

function toolProblems(cli: Cli, { metadata, spec }: Review, tools: readonly string[]): string[] {
  return tools
    .filter((tool) => !Object.hasOwn(spec.tools, tool))
    .map((tool) => {
      const add = ` Add it with \`${commandLine(cli, `review ${metadata.name} --read TOOL`)}\`, or --write.`;
      return `Review ${quoted(metadata.name)} has no tool ${quoted(tool)}.${didYouMean(tool, Object.keys(spec.tools)) || add}`;
    });
}

/** The audience fields that were given, or undefined if none was. */
function audienceFromFlags(options: GrantOptions): GrantChanges["to"] {
  if (options.everyone) return { everyone: true };
  const given = AUDIENCE_FIELDS.filter((field) => options[field] !== undefined);
  return given.length > 0 ? Object.fromEntries(given.map((field) => [field, options[field]])) : undefined;
}

function grantFromFlags(
  cli: Cli,
  compiled: CompiledConfig,
  name: string,
  options: GrantOptions,
  before: Grant | undefined,
): ManifestDraft<Grant> {
  const reviewName = options.review ?? before?.spec.review;
  const review =
    reviewName === undefined ? undefined : findObject(cli, compiled, "Review", reviewName)?.manifest;
  const typed = options.tools?.map((tool) =>
    ownToolName(compiled.policy, review?.spec.connector ?? "", tool),
  );
  const names = (typed && [...new Set(typed)]) ?? before?.spec.tools.map((tool) => tool.name);
  const ruled = applyRuleFlags(names ?? [], before, review, options);
  const problems = [
    ...flagProblems(options, before === undefined),
    ...(review === undefined ? [] : toolProblems(cli, review, names ?? [])),
    ...(reviewName !== undefined && review === undefined
      ? [noSuchObjectMessage(compiled, "Review", reviewName)]
      : []),
    ...ruled.problems,
  ];
  const to = audienceFromFlags(options);
  const isIncomplete = before === undefined && (reviewName === undefined || !names || !to);
  if (isIncomplete) assertNoProblems([...objectNameProblems(name), ...problems]);

  const { description, approval, approvalBy, rate, expires } = options;
  const noApproval = approval === false ? null : undefined;
  const changes: GrantChanges = {
    description: description === "" ? null : description,
    review: options.review,
    pin: options.pin,
    tools: ruled.tools,
    arguments: ruled.arguments ?? null,
    to,
    approval: approvalBy ? { by: approvalBy } : noApproval,
    rate: rate === "none" ? null : rate,
    expires: expires === "never" ? null : expires,
  };
  return draftGrant(name, { config: compiled, before, review }, changes, problems);
}

/**
 * Describes what the Grant allows. The rules come from the compiled policy, so they include the template's.
 */
function grantedToolLines(manifest: Grant, { connectors }: Policy): string[] {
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

export async function grantCommand(cli: Cli, name: string, options: GrantOptions): Promise<void> {
  const compiled = await loadConfig(cli);
  const before = findObject(cli, compiled, "Grant", name);
  const draft = grantFromFlags(cli, compiled, name, options, before?.manifest);
  const change = await stageInDirectory(cli, compiled, before, draft);
  // Tests run only in a valid configuration. If it was invalid before, a Test that fails now is not known to
  // be this Grant's doing, so it does not block the write.
  const failures = compiled.valid ? errorsOf(change.consequences) : [];
  assertNoProblems(failures.map(formatDiagnostic));
  await writeConfigFiles(cli.dir, change.files);

  const { manifest } = draft;
  const diff = change.action === "updated" ? diffManifest(before?.manifest, manifest) : undefined;
  cli.print({ name, file: change.file, action: change.action, spec: manifest.spec, diff }, () =>
    [
      ...(diff === undefined ? [] : [formatDiff(diff, cli.colors).trimEnd(), ""]),
      ...grantedToolLines(manifest, change.after.policy),
      `${describeChange(change)}.`,
    ].join("\n"),
  );
  const kept = new Set(manifest.spec.tools.map((tool) => tool.name));
  for (const tool of before?.manifest.spec.tools ?? []) {
    const rules = Object.keys(tool.arguments).map(quoted).join(", ");
    if (!kept.has(tool.name))
      cli.note(`No longer granted: ${quoted(tool.name)}${rules && `, and its rules on ${rules} are gone`}.`);
  }
  const { expires } = manifest.spec;
  if (expires !== undefined && (parseExpiry(expires) ?? 0) <= Date.now())
    cli.note("warning: this Grant has already expired.");
  noteDiagnostics(cli, change.consequences);
  noteNext(cli, "plan");
}
