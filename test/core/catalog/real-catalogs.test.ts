import canonicalize from "canonicalize";
import { applyPatch } from "diff";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { compareTools } from "../../../src/core/catalog/compare.ts";
import { toolDigest } from "../../../src/core/catalog/digests.ts";
import { inspectTool } from "../../../src/core/catalog/inspect.ts";
import { listedTool } from "../../../src/core/catalog/listing.ts";
import { withKeyOrderOf } from "../../../src/core/catalog/ordering.ts";
import { schemaValidator } from "../../../src/core/catalog/schema/validator.ts";
import { diffTool } from "../../../src/core/manifest/diff.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";
import { renderManifest, renderYaml } from "../../../src/core/manifest/render.ts";
import { realCatalogs } from "../../support/catalogs.ts";
import { review, reviewed } from "../../support/manifests.ts";
import { catalogOf, listedToClients, propertyOrder } from "./tools.ts";

const catalogs = realCatalogs().map(({ name, tools }) => ({ name, tools: catalogOf(tools).tools }));

describe.skipIf(catalogs.length === 0)("the catalogs in TOOLGRANT_CATALOGS", () => {
  test.each(catalogs)("every tool of $name can be reviewed, written and read back", ({ tools }) => {
    for (const tool of tools) {
      const { problems, warnings } = inspectTool(tool, DEFAULT_LIMITS);
      const { inputSchema, outputSchema = {} } = tool.definition;

      expect(problems, tool.name).toEqual([]);
      expect(warnings.join(" "), tool.name).not.toContain("orders");
      expect([inputSchema, outputSchema].map(schemaValidator), tool.name).not.toContain(undefined);
      expect(toolDigest(tool.name, parse(renderYaml(tool.definition)))).toBe(tool.digest);
    }
  });

  test.each(catalogs)("both clients get every schema of $name whole", async ({ tools }) => {
    const schemas = (all) =>
      all.map(({ name, inputSchema, outputSchema }) => ({ name, inputSchema, outputSchema }));
    const whole = schemas(tools.map(({ name, definition }) => ({ name, ...definition })));
    const lists = await listedToClients(
      tools.map(({ name, definition }) => listedTool(name, definition, [])),
    );

    expect(lists.map(schemas)).toEqual([whole, whole]);
  });

  test.each(catalogs)("the properties of $name keep their order in a Review and a listing", ({ tools }) => {
    const definitions = Object.fromEntries(tools.map(({ name, definition }) => [name, definition]));
    const written = parse(renderManifest(review("real", { tools: reviewed(definitions) }))).spec.tools;

    for (const { name, definition } of tools) {
      const stored = JSON.parse(canonicalize(definition));
      const listed = listedTool(name, withKeyOrderOf(stored, definition), []);

      expect(propertyOrder(written[name].definition), name).toEqual(propertyOrder(definition));
      expect(propertyOrder(listed), name).toEqual(propertyOrder(definition));
    }
  });

  test("each change between GitHub's dated catalogs has phrases and a diff that applies", () => {
    const dated = catalogs.filter(({ name }) => name.startsWith("github@"));
    const changed = dated.slice(1).flatMap(({ tools }, index) =>
      tools.flatMap((after) => {
        const before = dated[index].tools.find(({ name }) => name === after.name);
        return before === undefined || before.digest === after.digest
          ? []
          : [[before.definition, after.definition]];
      }),
    );

    expect(changed.length).toBeGreaterThan(0);
    for (const [before, after] of changed) {
      expect(compareTools(before, after).changes).not.toEqual([]);
      expect(applyPatch(renderYaml(before), diffTool(before, after))).toBe(renderYaml(after));
    }
  });
});
