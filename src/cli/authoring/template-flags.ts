// Turns --url, --template and --setting of `toolgrant connect` into the fields that say where a server is.
import type { Connector } from "../../core/manifest/manifest.ts";
import type { OperatorProfile } from "../../core/manifest/templates/template.ts";
import { quoted } from "../../core/text/escape.ts";

export interface TemplateOptions {
  url?: string;
  template?: string;
  setting?: string[];
}

interface ServerLocation {
  fields: Partial<Pick<Connector["spec"], "template" | "settings" | "url">>;
  /** The Authorization scheme that the template's server expects, such as Bearer. */
  scheme: string | undefined;
  problems: string[];
}

/**
 * A new template starts without the old one's settings, and a template that fixes the URL drops the old URL.
 */
export function locationFromFlags(
  options: TemplateOptions,
  before: Connector | undefined,
  profile: OperatorProfile,
): ServerLocation {
  const template = options.template ?? before?.spec.template;
  const templateSpec = template === undefined ? undefined : profile.templates.get(template)?.spec;
  const settings = new Map(
    Object.entries((template === before?.spec.template && before?.spec.settings) || {}),
  );
  const problems: string[] = [];
  for (const text of options.setting ?? []) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (name === undefined) problems.push(`--setting ${quoted(text)} is not NAME=VALUE.`);
    else if (value) settings.set(name, value);
    else settings.delete(name);
  }
  const url = options.url ?? (templateSpec?.url === undefined ? before?.spec.url : undefined);
  return {
    fields: { template, settings: Object.fromEntries(settings), url },
    scheme: templateSpec?.auth?.scheme,
    problems,
  };
}
