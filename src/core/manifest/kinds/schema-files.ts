// Generates the published JSON Schemas from the kinds. `npm run schemas` writes them to schemas/.
import { BoundarySchema } from "./boundary.ts";
import { ConnectorSchema } from "./connector.ts";
import { GrantSchema } from "./grant.ts";
import { IssuerSchema } from "./issuer.ts";
import { ProjectSchema } from "./project.ts";
import { ReviewSchema } from "./review.ts";
import { SinkSchema } from "./sink.ts";
import { TemplateSchema } from "./template.ts";
import { TestSchema } from "./test.ts";

const KINDS = {
  Connector: ConnectorSchema,
  Review: ReviewSchema,
  Grant: GrantSchema,
  Boundary: BoundarySchema,
  Project: ProjectSchema,
  Issuer: IssuerSchema,
  Sink: SinkSchema,
  Test: TestSchema,
};

function fileText(schema: object): string {
  return `${JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", ...schema }, null, 2)}\n`;
}

/** The contents of each file in schemas/, by file name. */
export function schemaFiles(): Record<string, string> {
  const anyKind = {
    title: "toolgrant manifest",
    type: "object",
    required: ["kind"],
    properties: { kind: { enum: Object.keys(KINDS) } },
    allOf: Object.keys(KINDS).map((kind) => ({
      if: { required: ["kind"], properties: { kind: { const: kind } } },
      // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
      then: { $ref: `#/definitions/${kind}` },
    })),
    definitions: KINDS,
  };
  const files = Object.entries({ ...KINDS, Template: TemplateSchema }).map(([kind, schema]) => [
    `${kind.toLowerCase()}.json`,
    fileText(schema),
  ]);
  return { ...Object.fromEntries(files), "manifest.json": fileText(anyKind) };
}
