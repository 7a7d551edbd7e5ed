// Summaries of the installed templates, as the API and `toolgrant catalog` list them.
import Type, { type Static } from "typebox";
import { sortedBy } from "../../collections.ts";
import { closedObject, orNull } from "../../typebox.ts";
import { type OperatorProfile, settingNamesIn, type Template, textsWithSettings } from "./template.ts";

export const TemplateSummarySchema = closedObject({
  name: Type.String(),
  description: orNull(Type.String()),
  url: orNull(Type.String({ description: "Null if each Connector gives its own." })),
  auth: orNull(
    Type.Array(Type.String(), { description: "The auth types that the server takes; null if any." }),
  ),
  settings: Type.Array(
    closedObject({ name: Type.String(), description: Type.String(), required: Type.Boolean() }),
  ),
  prerequisites: Type.Array(
    closedObject({ field: Type.String(), equals: Type.Optional(Type.String()), description: Type.String() }),
  ),
  tools: Type.Array(Type.String()),
  providers: Type.Boolean({ description: "Its server fronts providers." }),
});
export type TemplateSummary = Static<typeof TemplateSummarySchema>;

function summarise(template: Template): TemplateSummary {
  const { metadata, spec } = template;
  const required = textsWithSettings(template).flatMap(settingNamesIn);
  return {
    name: metadata.name,
    description: metadata.description ?? null,
    url: spec.url ?? null,
    auth: spec.auth?.types ?? null,
    settings: Object.entries(spec.settings ?? {}).map(([name, description]) => ({
      name,
      description,
      required: required.includes(name),
    })),
    prerequisites: spec.prerequisites ?? [],
    tools: Object.keys(spec.tools).sort(),
    providers: spec.providers !== undefined,
  };
}

/** What a person needs to know about each template to write a Connector with it, sorted by name. */
export function summariseTemplates({ templates }: OperatorProfile): TemplateSummary[] {
  return sortedBy([...templates.values()].map(summarise), ({ name }) => name);
}
