import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../cli/authoring/workspace.ts";
import { startEverything } from "../support/everything.ts";
import { toolgrant } from "../support/in-process.ts";

const EXAMPLES = fileURLToPath(new URL("../../config-examples", import.meta.url));
const configs = readdirSync(EXAMPLES).filter((name) => !["ci", "deploy", "prometheus"].includes(name));

test.for(configs)("the example %s is valid, and its Tests prove something", async (name) => {
  const { json } = await toolgrant(["-C", join(EXAMPLES, name), "validate", "--json"]);

  expect(json.diagnostics.filter(({ code }) => code !== "plain_http")).toEqual([]);
  expect(json.objects).toBeGreaterThanOrEqual(4);
});

test("the quickstart's Review is what review writes for the installed server-everything", async () => {
  const server = await startEverything();
  onTestFinished(() => server.close());
  const space = workspace();
  cpSync(join(EXAMPLES, "quickstart"), space.dir, { recursive: true });
  const shipped = space.read("reviews/everything.yaml");

  await space.succeeds(`connect everything --url ${server.url} --enable`);
  await space.succeeds("review everything");

  expect(space.read("reviews/everything.yaml")).toBe(
    shipped.replace("http://127.0.0.1:3001/mcp", server.url),
  );
});
