import { choices } from "../../core/manifest/finding.ts";
import type { TemplateEntry } from "../../core/manifest/templates/entry.ts";
import { remarkedLines } from "../views.ts";

function needsOf({ url, auth, settings, prerequisites }: TemplateEntry): string {
  const needs = [
    ...(url === null ? ["url"] : []),
    ...settings.filter(({ required }) => required).map(({ name }) => `settings.${name}`),
    ...(auth === null || auth.includes("none") ? [] : [`auth (${choices(auth)})`]),
    ...prerequisites.map(({ field }) => field),
  ];
  return needs.join(", ") || "-";
}

/** A row for each template, and under it what it is for and what must be arranged first. */
export function templateLines(templates: TemplateEntry[]): string[] {
  const rows = templates.map((template) => [template.name, String(template.tools.length), needsOf(template)]);
  const remarks = templates.map(({ description, prerequisites }) => [
    ...(description ? [description] : []),
    ...prerequisites.map((one) => `Prerequisite: ${one.description}`),
  ]);
  return remarkedLines(["TEMPLATE", "TOOLS", "A CONNECTOR NEEDS"], rows, remarks);
}
