// What a change to the rules that a Connector's template imposes does to access.
import { digestOf } from "../digest.ts";
import type { Connector } from "../manifest/manifest.ts";
import { toolConstraintsOf } from "../manifest/templates/constraints.ts";
import type { ToolConstraints } from "../manifest/templates/template.ts";
import { rulesImply } from "../policy/compare-rules.ts";
import type { Policy } from "../policy/snapshot.ts";
import { missingRequiredRules, toRuleList, withTemplateRules } from "../policy/template-rules.ts";
import { directionOf } from "./direction.ts";
import type { Direction } from "./plan-format.ts";

/** Whether, for any Grant, `wide` allows every call that `narrow` does. In doubt, false. */
function templateRulesCover(wide: ToolConstraints | undefined, narrow: ToolConstraints | undefined): boolean {
  if (wide === undefined || narrow === undefined) return narrow === undefined;
  const fixed = (constraints: ToolConstraints, forRuns: boolean): ReturnType<typeof withTemplateRules> =>
    withTemplateRules({ ...constraints, unlessRuled: {} }, [], forRuns);
  return [false, true].every(
    (forRuns) =>
      rulesImply(fixed(narrow, forRuns), fixed(wide, forRuns)) &&
      rulesImply(
        [...fixed(narrow, forRuns), ...toRuleList(narrow.unlessRuled)],
        toRuleList(wide.unlessRuled),
      ) &&
      missingRequiredRules(wide, [], forRuns).every((path) =>
        missingRequiredRules(narrow, [], forRuns).includes(path),
      ),
  );
}

/** What a change in a Connector's template does to the calls of each tool. */
export function templateDirections(before: Connector, after: Connector): Direction[] {
  const names = [before, after].flatMap(({ spec }) => Object.keys(spec.terms?.tools ?? {}));
  // No tool has the empty name, so it stands for those that neither side lists.
  return [...new Set(["", ...names])].map((name) => {
    const [was, now] = [toolConstraintsOf(before, name), toolConstraintsOf(after, name)];
    return directionOf(!templateRulesCover(was, now), !templateRulesCover(now, was));
  });
}

/**
 * The Grants on Connectors whose template rules changed. Their effective rules may differ even if their manifests
 * do not.
 */
export function grantsWithChangedTemplate(before: Policy, after: Policy): string[] {
  return [...after.connectors.values()].flatMap(({ name, manifest, tools }) => {
    const was = before.connectors.get(name)?.manifest;
    if (was === undefined || digestOf(was.spec.terms?.tools) === digestOf(manifest.spec.terms?.tools))
      return [];
    return [...tools.values()].flatMap(({ permits }) => permits.map(({ grant }) => grant.metadata.name));
  });
}
