import { digestOf } from "../digest.ts";
import { fieldMessage } from "../manifest/diagnostics.ts";
import { type Connector, manifestKey } from "../manifest/manifest.ts";
import type { ParsedFile, ParsedManifest } from "../manifest/parsed-file.ts";
import { withoutRaisedTemplateLimits } from "../manifest/templates/default-limits.ts";
import { resolveWithTemplate } from "../manifest/templates/resolve.ts";
import type { OperatorProfile } from "../manifest/templates/template.ts";
import { quoted } from "../text/escape.ts";
import { joinWithOr } from "../text/format.ts";
import type { DiagnosticReport } from "./report.ts";

function usesTemplate(object: ParsedManifest): object is ParsedManifest<Connector> {
  return object.manifest.kind === "Connector" && object.manifest.spec.template !== undefined;
}

/** Merges a Connector's template into it, if it names one. Returns undefined after reporting an error. */
export function resolveConnector(
  connector: ParsedManifest<Connector>,
  profile: OperatorProfile,
  report: DiagnosticReport,
): ParsedManifest<Connector> | undefined {
  const { template: name } = connector.manifest.spec;
  if (name === undefined) return connector;
  const { templates } = profile;
  const template = templates.get(name);
  if (template === undefined) {
    const advice =
      report.suggest(name, () => templates.keys()) ||
      ` Use ${joinWithOr([...templates.keys()].sort())}, or add it to TOOLGRANT_TEMPLATES_DIR.`;
    report.error(
      connector,
      ["spec", "template"],
      "unknown_template",
      `There is no template ${quoted(name)}.${advice}`,
    );
    return undefined;
  }
  const { resolved, diagnostics } = resolveWithTemplate(connector.manifest, template);
  for (const found of diagnostics)
    report[found.severity](connector, found.path, found.code, fieldMessage(found));
  const manifest = resolved && profile.strict ? withoutRaisedTemplateLimits(resolved) : resolved;
  return manifest && { ...connector, manifest, digest: digestOf(manifest) };
}

/**
 * Returns the files with templates resolved into their Connectors. A Connector that fails to resolve is moved
 * to `broken`.
 */
export function resolveTemplates(
  files: readonly ParsedFile[],
  profile: OperatorProfile,
  report: DiagnosticReport,
): ParsedFile[] {
  return files.map((file) => {
    if (!file.objects.some(usesTemplate)) return file;
    const broken = [...file.broken];
    const objects = file.objects.flatMap((object) => {
      const found = usesTemplate(object) ? resolveConnector(object, profile, report) : object;
      if (found === undefined) broken.push(manifestKey(object.manifest));
      return found ?? [];
    });
    return { ...file, objects, broken };
  });
}
