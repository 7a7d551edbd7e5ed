import { readFileSync } from "node:fs";
import { parseTemplateFile } from "../../src/core/manifest/templates/parse.ts";
import { packagedPath } from "../../src/io/files/packaged.ts";
import { connector, TRACKER_URL, toYaml } from "./manifests.ts";

/** A template for the tracker, as an operator would write it. The argument is merged into `spec`. */
export function template(spec = {}, name = "tracker") {
  const tools = { get_issue: {}, list_comments: {}, create_issue: {} };
  return {
    apiVersion: "toolgrant/v1",
    kind: "Template",
    metadata: { name },
    spec: { url: TRACKER_URL, tools, ...spec },
  };
}

/** The Connector that names it. */
export function templated(spec = {}) {
  return connector("tracker", { url: undefined, template: "tracker", ...spec });
}

export function profileWith(written, strict = false) {
  const { templates, mistakes } = parseTemplateFile("tracker.yaml", Buffer.from(toYaml(written)));
  if (mistakes.length > 0) throw new Error(mistakes.join("\n"));
  return { strict, templates: new Map(templates.map((one) => [one.metadata.name, one])) };
}

/** The text of a shipped template, pointed at a test's own server: no test may reach a hosted service. */
export function pointedAt(name, url) {
  const shipped = readFileSync(packagedPath("templates", `${name}.yaml`), "utf8");
  const moved = shipped.replace(/^( {2}url: )https:\/\/[^/]+/m, `$1${new URL(url).origin}`);
  if (moved === shipped) throw new Error(`The template ${name} has no URL to replace.`);
  return moved;
}
