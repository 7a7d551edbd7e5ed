// The API's input for a Connector, and how it becomes a draft.
import Type, { type Static } from "typebox";
import type { Compiled } from "../../core/compile/compile.ts";
import { Metadata, name } from "../../core/manifest/kinds/common.ts";
import { ConnectorSchema } from "../../core/manifest/kinds/connector.ts";
import type { Connector } from "../../core/manifest/manifest.ts";
import { closedObject } from "../../core/shape.ts";
import { applyTemplate, buildConnector } from "../authoring/connector.ts";
import { errorsOf } from "../authoring/diagnostics.ts";
import { assertNoProblems, type ManifestDraft } from "../authoring/draft.ts";
import { lookUp } from "../authoring/objects.ts";

const { name: _, ...METADATA_FIELDS } = Metadata.properties;
const FIELDS = { ...ConnectorSchema.properties.spec.properties, ...METADATA_FIELDS };

/**
 * A Connector's `spec`, `description` and `labels`. A field that is given replaces the old one; the rest
 * stay.
 */
export const ConnectorChange = closedObject({
  connector: name("The Connector's name."),
  ...FIELDS,
  unset: Type.Optional(Type.Array(Type.Enum(Object.keys(FIELDS)), { description: "Fields to remove." })),
});
export type ConnectorChange = Static<typeof ConnectorChange>;

export function draftConnector(config: Compiled, input: ConnectorChange): ManifestDraft<Connector> {
  const { connector: name, unset = [], ...given } = input;
  const removed = Object.fromEntries(unset.map((field) => [field, null]));
  return buildConnector(name, lookUp(config, "Connector", name)?.manifest, { ...removed, ...given });
}

/** Returns the Connector as it would be applied. Throws if it does not fit its template. */
export function resolved({ profile }: Compiled, draft: ManifestDraft<Connector>): Connector {
  const { connector, diagnostics } = applyTemplate(draft, profile);
  assertNoProblems(errorsOf(diagnostics).map(({ message }) => message));
  return connector ?? draft.manifest;
}
