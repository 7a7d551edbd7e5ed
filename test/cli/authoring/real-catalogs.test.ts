import { describe, expect, test } from "vitest";
import { digestOf } from "../../../src/core/digest.ts";
import { realCatalogs } from "../../support/catalogs.ts";
import { compileFiles } from "../../support/compiled.ts";
import { connector, toFiles } from "../../support/manifests.ts";
import { savedCatalog, workspace } from "./workspace.ts";

const catalogs = realCatalogs();

function digestsOf(tools) {
  return new Map(tools.map(({ icons: _i, execution: _e, _meta, ...tool }) => [tool.name, digestOf(tool)]));
}

/** From the definitions as they read back, so that a stored digest cannot vouch for itself. */
function reviewedDigests(space) {
  const { diagnostics, objects } = compileFiles(space.contents());
  expect(diagnostics).toEqual([]);
  const { tools } = objects.find(({ manifest }) => manifest.kind === "Review").manifest.spec;
  return digestsOf(Object.entries(tools).map(([name, { definition }]) => ({ name, ...definition })));
}

describe.skipIf(catalogs.length === 0)("with the catalogs in TOOLGRANT_CATALOGS", () => {
  test.for(catalogs)(
    "every tool of $name is reviewed, validates and reads back the same",
    async ({ tools }) => {
      const space = workspace(toFiles(connector("server")));

      const { json } = await space.succeeds("review server --all --json --catalog", savedCatalog(tools));

      expect(json.refused).toEqual([]);
      expect(reviewedDigests(space)).toEqual(digestsOf(tools));
    },
  );

  test("a refresh across six months of GitHub's catalog accounts for every tool", async () => {
    const dated = catalogs.filter(({ name }) => name.startsWith("github@"));
    const [older, newer] = [dated[0].tools, dated.at(-1).tools];
    const [was, now] = [digestsOf(older), digestsOf(newer)];
    const space = workspace(toFiles(connector("github")));
    await space.succeeds("review github --all --catalog", savedCatalog(older));

    const { stdout } = await space.succeeds("review github --catalog", savedCatalog(newer));

    const listed = (pattern) => Array.from(stdout.matchAll(pattern), ([, name]) => name).sort();
    const changed = [...was.keys()].filter((name) => now.has(name) && now.get(name) !== was.get(name));
    expect(changed.length).toBeGreaterThan(10);
    expect(listed(/^ {2}~ (\S+) \((?:not )?compatible\)\n {6}\w/gm)).toEqual(changed.sort());
    expect(listed(/^ {2}- (\S+) +The server no longer/gm)).toEqual(
      [...was.keys()].filter((name) => !now.has(name)).sort(),
    );
    expect(listed(/^ {2}(\w+)$/gm)).toEqual([...now.keys()].filter((name) => !was.has(name)).sort());
    expect(reviewedDigests(space)).toEqual(new Map([...now].filter(([name]) => was.has(name))));
  });
});
