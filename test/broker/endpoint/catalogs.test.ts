import { describe, expect, test } from "vitest";
import { buildCatalog } from "../../../src/core/catalog/build.ts";
import { listedTool } from "../../../src/core/catalog/listing.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";
import { realCatalogs } from "../../support/catalogs.ts";
import { CLIENTS } from "../../support/clients.ts";
import { startEndpoint, tool } from "./world.ts";

const catalogs = realCatalogs();

describe.each(CLIENTS)("SDK $sdk in $era", (kind) => {
  test("no keyword of a schema is lost on the way", async () => {
    const inputSchema = {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      type: "object",
      properties: { id: { $ref: "#/$defs/id", "x-vendor": 1 }, constructor: { const: "a" } },
      oneOf: [{ required: ["id"] }],
      $defs: { id: { type: "string", format: "ticket" } },
      unevaluatedProperties: false,
    };
    const tools = [tool("odd", { title: "Odd", inputSchema, annotations: { readOnlyHint: true } })];
    const agent = await (await startEndpoint({ listTools: async () => tools })).connect(kind);

    expect(JSON.parse(JSON.stringify(await agent.list()))).toEqual(tools);
  });

  test.skipIf(catalogs.length === 0)("every tool of the real catalogs is listed whole", async () => {
    const world = await startEndpoint();
    const agent = await world.connect(kind);
    const essentials = ({ name, description, inputSchema, outputSchema }) => ({
      name,
      description,
      inputSchema,
      outputSchema,
    });

    for (const { name, tools } of catalogs) {
      const { catalog } = buildCatalog(tools, DEFAULT_LIMITS);
      const listing = catalog.tools.map((each) => listedTool(each.name, each.definition, []));
      world.broker.listTools = async () => listing;

      expect((await agent.list()).map(essentials), name).toEqual(listing.map(essentials));
      expect(listing, name).toHaveLength(tools.length);
    }
  });
});
