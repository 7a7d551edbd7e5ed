// The checks of a Template that its schema cannot express.
import { ownValue } from "../../json.ts";
import { didYouMean } from "../../text/suggest.ts";
import { type DeepPartial, type FieldDiagnostic, type FieldPath, fieldError } from "../diagnostics.ts";
import { fillSettings, settingNamesIn, type Template, type ToolConstraints } from "../templates/template.ts";
import { urlError } from "../values.ts";
import { checkConnector } from "./connector.ts";
import { checkHeaders } from "./headers.ts";
import { argumentPathError, checkArgumentRules, RUN_VARIABLE } from "./rules.ts";

type PartialTemplateSpec = DeepPartial<Template["spec"]>;

/** Fills each placeholder with a dummy value, so that the text can be checked as a URL or a header. */
const withDummySettings = (text: string): string => fillSettings(text, () => "x");

function* checkSettingsDeclared(
  names: string[],
  path: FieldPath,
  { settings = {} }: PartialTemplateSpec,
): Generator<FieldDiagnostic> {
  for (const name of names.filter((one) => !Object.hasOwn(settings, one))) {
    const advice = didYouMean(name, Object.keys(settings)) || " Add it there.";
    yield fieldError("unknown_setting", path, `uses a setting that spec.settings lacks.${advice}`);
  }
}

function* checkSettingUses(spec: PartialTemplateSpec): Generator<FieldDiagnostic> {
  const error = spec.url === undefined ? undefined : urlError(withDummySettings(spec.url));
  if (error !== undefined) yield fieldError("invalid_url", ["spec", "url"], error);
  yield* checkSettingsDeclared(settingNamesIn(spec.url ?? ""), ["spec", "url"], spec);
  const headers = Object.entries(spec.headers ?? {}).map(([name, value = ""]) => [name, value] as const);
  yield* checkHeaders(
    Object.fromEntries(headers.map(([name, value]) => [name, withDummySettings(value)])),
    undefined,
  );
  for (const [name, value] of headers)
    yield* checkSettingsDeclared(settingNamesIn(value), ["spec", "headers", name], spec);
  for (const [index, prerequisite] of (spec.prerequisites ?? []).entries()) {
    const [first, name = ""] = prerequisite?.field?.split(".") ?? [];
    if (first === "settings")
      yield* checkSettingsDeclared([name], ["spec", "prerequisites", index, "field"], spec);
  }
}

function* checkTool(tool: DeepPartial<ToolConstraints>, path: FieldPath): Generator<FieldDiagnostic> {
  for (const field of ["arguments", "inRuns", "unlessRuled"] as const) {
    yield* checkArgumentRules(tool[field], [...path, field]);
    if (field !== "inRuns" && RUN_VARIABLE.test(JSON.stringify(tool[field] ?? {})))
      yield fieldError(
        "conflict",
        [...path, field],
        "uses a variable that only a run has. Move that rule to inRuns.",
      );
  }
  for (const field of ["mustRule", "never"] as const) {
    for (const [index, argument] of (tool[field] ?? []).entries()) {
      const error = argument === undefined ? undefined : argumentPathError(argument);
      if (error !== undefined) yield fieldError("invalid_rule", [...path, field, index], error);
    }
  }
}

export function* checkTemplate(spec: PartialTemplateSpec): Generator<FieldDiagnostic> {
  yield* checkSettingUses(spec);
  const { limits = {}, tools = {}, dropUrlParameters, providers } = spec;
  // The limits have the same bounds, and the same path, as in a Connector that names the template.
  yield* checkConnector({ template: "", limits });
  for (const [name, tool] of Object.entries(tools)) yield* checkTool(tool ?? {}, ["spec", "tools", name]);
  // With a mistyped name in one of these, the real tool would not be restricted.
  const maps = [
    { path: ["providers", "arguments"], byTool: providers?.arguments },
    { path: ["providers", "listings"], byTool: providers?.listings },
    { path: ["dropUrlParameters"], byTool: dropUrlParameters },
  ];
  for (const { path, byTool = {} } of maps) {
    for (const name of Object.keys(byTool)) {
      if (ownValue(tools, name) !== undefined || spec.tools === undefined) continue;
      const advice = didYouMean(name, Object.keys(tools)) || " Add it there, or remove it here.";
      yield fieldError("unknown_tool", ["spec", ...path, name], `is not in spec.tools.${advice}`);
    }
  }
}
