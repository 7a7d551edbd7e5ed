import type { ArgumentRule, Grant } from "../manifest/manifest.ts";
import { inertLine } from "../text/inert.ts";
import type { Audience } from "./audience.ts";
import type { Scalar } from "./conditions/condition.ts";
import { describeConditions } from "./conditions/table.ts";
import type { RunSummary } from "./run-summary.ts";

/** Text is quoted where it could be taken for a number, a boolean, a list or the words around it. */
function shown(value: Scalar): string {
  if (typeof value !== "string") return String(value);
  const bare = /^[^\s",;]+$/.test(value) && Number.isNaN(Number(value)) && !/^(true|false|null)$/.test(value);
  return bare ? value : JSON.stringify(value);
}

/**
 * `key matches PAY-*`: one inert line that says all that the rule does. `list` can shorten the rule's
 * lists of values, or fill in their variables.
 */
export function describeRule(
  path: string,
  rule: ArgumentRule,
  list: (values: readonly Scalar[]) => readonly Scalar[] = (values) => values,
): string {
  const conditions = [
    ...(rule.absent ? ["is absent"] : []),
    ...describeConditions(rule, (values, separator) => list(values).map(shown).join(separator)),
  ];
  const optional = rule.optional && !rule.absent ? ", if given," : "";
  return inertLine(`${path}${optional} ${conditions.join(" and ") || "has a value"}`);
}

/** `groups corp:payments`, `subject ci-bot`, `everyone`, `runs of checkout/api as implementer`. */
export function describeAudience(to: Audience): string {
  const { subjects, groups, project, repository, roles, stages } = to;
  const people = [
    subjects && `${subjects.length === 1 ? "subject" : "subjects"} ${subjects.map(shown).join(", ")}`,
    groups && `groups ${groups.map(shown).join(", ")}`,
  ]
    .filter(Boolean)
    .join(" in ");
  if (project === undefined) return inertLine(people || (to.everyone ? "everyone" : "nobody"));
  const runs = [
    `runs of ${project}${repository === undefined ? "" : `/${repository}`}`,
    roles && `as ${roles.join(", ")}`,
    stages && `at ${stages.join(", ")}`,
    people && `for ${people}`,
  ];
  return inertLine(runs.filter(Boolean).join(" "));
}

/** `a run of checkout/api as implementer at review`. */
export function describeRun({ project, repository, role, stage }: RunSummary): string {
  return inertLine(
    `a run of ${project}${repository ? `/${repository}` : ""} as ${role}${stage ? ` at ${stage}` : ""}`,
  );
}

/** What a Grant asks besides its argument rules. */
export function describeGuards({ spec }: Grant): string[] {
  return [
    ...(spec.approval
      ? [inertLine(`each call is approved by ${spec.approval.by.map(shown).join(" or ")}`)]
      : []),
    ...(spec.rate ? [`at most ${spec.rate}`] : []),
  ];
}
