import { describe, expect, test } from "vitest";
import { realCatalogs } from "../support/catalogs.ts";
import { grant } from "../support/manifests.ts";
import { has } from "../support/programs.ts";
import { createWorld, governing } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey } from "./scene.ts";

/** Of each catalog. */
const LARGEST = 2;
const size = ({ inputSchema }) => JSON.stringify(inputSchema).length;
const catalogs = realCatalogs().map(({ tools }) =>
  tools.toSorted((a, b) => size(b) - size(a)).slice(0, LARGEST),
);

/** A server for each list of tools, `s0` and on, all granted to the administrator. */
async function playground(lists) {
  const world = await createWorld();
  const upstreams = [];
  for (const [index, list] of lists.entries()) {
    const tools = Object.fromEntries(list.map(({ name, inputSchema }) => [name, { inputSchema }]));
    const [name, upstream] = [`s${index}`, await world.upstream({ tools })];
    world.put(...governing(upstream, { name }), grant(name, { review: name, tools: Object.keys(tools) }));
    upstreams.push(upstream);
  }
  await world.apply();
  const ui = await openBrowser(await world.start("serve", "--dir", world.dir));
  await ui.signIn(await adminKey(world), "/playground");
  async function choose(tool) {
    await ui.page.evaluate((name) => history.pushState(null, "", `?tool=${name}`), tool);
    await ui.page.getByRole("heading", { name: tool, exact: true }).waitFor();
  }
  return { ...ui, upstreams, choose };
}

describe.runIf(has("chromium"))("the playground's form", { timeout: 180_000 }, () => {
  test("sends what was filled in, with its types, and nothing else", async () => {
    const properties = {
      archived: { type: "boolean", default: true },
      draft: { type: "boolean" },
      labels: { type: "array", items: { type: "string" } },
      limit: { anyOf: [{ type: "integer" }, { type: "null" }], default: null, title: "Limit" },
      format: { type: "string", enum: ["csv", "json"], default: "json" },
      owner: { anyOf: [{ type: "string" }, { type: "integer" }] },
      range: { $ref: "#/$defs/range" },
      query: { type: "string", pattern: "^[a-z]+$" },
    };
    const $defs = { range: { type: "object", properties: { from: { type: "string" } }, required: ["from"] } };
    const inputSchema = { type: "object", properties, required: ["query"], $defs };
    const { page, button, field, sees, choose, upstreams } = await playground([
      [{ name: "find", inputSchema }],
    ]);
    await choose("s0__find");

    expect(await page.locator("main form label").first().textContent()).toBe("query*");
    await page.getByLabel("query").fill("NO");
    await button("Call").click();
    await sees("invalid_arguments");

    await page.getByLabel("query").fill("refund");
    await field("archived").selectOption({ label: "false" });
    await field("limit").fill("5");
    await page.getByLabel("from").fill("typed, and taken back");
    await page.getByLabel("from").fill("");
    await button("Add").click();
    await page.getByRole("group", { name: "labels" }).getByRole("textbox").fill("bug");
    await button("Call").click();
    await sees(/^completed$/);
    const sent = { query: "refund", archived: false, limit: 5, labels: ["bug"] };
    expect(upstreams[0].calls.map((call) => call.arguments)).toEqual([sent]);

    await button("Edit as JSON").click();
    expect(JSON.parse(await page.locator("textarea").inputValue())).toEqual(sent);
  });

  test("refuses to round a 64-bit id, which JSON then sends and the receipt shows whole", async () => {
    const id = "1915883588174806058";
    const inputSchema = { type: "object", properties: { row: { type: "integer" } } };
    const { page, button, field, sees, choose, upstreams } = await playground([
      [{ name: "create_row", inputSchema }],
    ]);
    await choose("s0__create_row");

    await field("row").fill(id);
    await button("Call").click();
    await sees(/The form rounds a number/);
    expect(upstreams[0].calls).toEqual([]);

    await button("Edit as JSON").click();
    await page.locator("textarea").fill(`{"row": ${id}}`);
    await button("Call").click();
    await sees(/^completed$/);
    await page.getByRole("link", { name: /receipt/i }).click();
    await sees(new RegExp(`"row": ${id}`));
  });

  test.skipIf(catalogs.length === 0)("has a field for each argument of real tools", async () => {
    const { page, button, choose } = await playground(catalogs);
    for (const [index, tools] of catalogs.entries()) {
      for (const { name, inputSchema } of tools) {
        await choose(`s${index}__${name}`);
        const { properties = {}, required = [] } = inputSchema;
        const form = await page.locator("main form").evaluate((element) => ({
          text: element.textContent,
          labels: [...element.querySelectorAll("label, legend")].map((one) =>
            one.textContent.replace("*", ""),
          ),
        }));
        expect.soft(form.labels, name).toEqual(expect.arrayContaining(Object.keys(properties)));
        expect.soft(form.text, name).not.toMatch(/The form has no field|Arguments, as JSON/);

        await button("Edit as JSON").dispatchEvent("click");
        const untouched = JSON.parse(await page.locator("textarea").inputValue());
        expect.soft(required, name).toEqual(expect.arrayContaining(Object.keys(untouched)));
      }
    }
  });
});
