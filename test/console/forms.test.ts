import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringifyJson } from "../../src/core/json-text.ts";
import { realCatalogs } from "../support/catalogs.ts";
import { has } from "../support/programs.ts";
import { argumentsFor } from "./argument-samples.ts";
import { openPlayground } from "./playground.ts";

/** Of each catalog. */
const LARGEST = 2;
const size = ({ inputSchema }) => JSON.stringify(inputSchema).length;
const catalogs = realCatalogs().map(({ tools }) => {
  const largest = tools.toSorted((a, b) => size(b) - size(a)).slice(0, LARGEST);
  return Object.fromEntries(largest.map(({ name, inputSchema }) => [name, { inputSchema }]));
});

const TEXT = { type: "string" };
const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const taking = (properties, rest) => ({ inputSchema: object(properties, rest) });
/** As JSON, so that a key named `__proto__` is compared too. */
const received = ({ calls }) => calls.map((call) => JSON.stringify(call.arguments));

/** Runs in the page. Changes every control and changes it back, so that each reports what it shows. */
function touchEveryControl(form) {
  for (const control of form.querySelectorAll("input, textarea, select")) {
    const isSelect = control.tagName === "SELECT";
    const { set } = Object.getOwnPropertyDescriptor(control.constructor.prototype, "value");
    for (const value of [isSelect ? "0" : `${control.value}1`, control.value]) {
      set.call(control, value);
      control.dispatchEvent(new Event(isSelect ? "change" : "input", { bubbles: true }));
    }
  }
}

describe.runIf(has("chromium"))("the playground's form", { timeout: 180_000 }, () => {
  test("sends what was filled in, with its types, and nothing else", async () => {
    const properties = {
      archived: { type: "boolean", default: true },
      draft: { type: "boolean" },
      labels: { type: "array", items: TEXT },
      limit: { anyOf: [{ type: "integer" }, { type: "null" }], default: null, title: "Limit" },
      format: { type: "string", enum: ["csv", "json"], default: "json" },
      owner: { anyOf: [TEXT, { type: "integer" }] },
      range: { $ref: "#/$defs/range" },
      query: { type: "string", pattern: "^[a-z]+$" },
    };
    const $defs = { range: object({ from: TEXT }, { required: ["from"] }) };
    const { page, button, field, sees, choose, call, preview, upstreams } = await openPlayground([
      { find: taking(properties, { required: ["query"], $defs }) },
    ]);
    await choose("s0__find");

    expect(await page.locator("main form label").first().textContent()).toBe("query*");
    expect(await preview()).toBe("{}");
    await field("query*").fill("NO");
    await call();
    await sees('The argument "query" must match the pattern');

    await field("query*").fill("refund");
    await field("archived").selectOption({ label: "false" });
    await field("from*").fill("typed, and taken back");
    await field("from*").fill("");
    await field("limit").pressSequentially("1-0");
    await button("Call").click();
    await sees("limit is not a number.", page.getByRole("alert"));
    await button("Edit as JSON").click();
    expect(await field("Arguments, as JSON").inputValue()).toContain('"limit": 1-0');
    await button("Use the form").click();
    await sees("This is not valid JSON", page.getByRole("alert"));
    await field("Arguments, as JSON").fill('{"query": "refund", "archived": false, "limt": 5}');
    await button("Use the form").click();
    await sees('The form has no field for "limt".');
    await field("Arguments, as JSON").fill('{"query": "refund", "archived": false}');
    await button("Use the form").click();

    await field("limit").fill("5");
    await field("owner").fill("30");
    await button("Add").click();
    await button("Add").click();
    await field("labels #2").fill("bug");
    await button("Call").click();
    await sees("labels #1 is empty.");
    await button("Remove").first().click();
    const sent = { query: "refund", archived: false, limit: 5, owner: 30, labels: ["bug"] };
    expect(JSON.parse(await preview())).toEqual(sent);
    await call();
    expect(received(upstreams[0])).toEqual([JSON.stringify(sent)]);

    await button("Edit as JSON").click();
    expect(JSON.parse(await field("Arguments, as JSON").inputValue())).toEqual(sent);
  });

  test("adds, drops, renames and joins nothing", async () => {
    const open = object({}, { additionalProperties: {} });
    const search = object({ index: TEXT, limit: { type: "number", default: 10 } }, { required: ["index"] });
    const stage = { anyOf: [object({ $vectorSearch: search }, { required: ["$vectorSearch"] }), open] };
    const tools = {
      "delete-many": taking({ collection: TEXT, filter: open }),
      aggregate: taking({ pipeline: { type: "array", items: stage } }, { required: ["pipeline"] }),
      execute_sql: taking({ sql: TEXT }),
      update: taking({ note: { type: ["string", "null"] }, tags: { type: "array", items: TEXT }, set: open }),
    };
    const { page, button, field, choose, call, upstreams } = await openPlayground([tools], {
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const last = () => received(upstreams[0]).at(-1);
    async function throughTheForm(tool, json) {
      await choose(`s0__${tool}`);
      await button("Edit as JSON").click();
      await field("Arguments, as JSON").fill(json);
      await button("Use the form").click();
      await page.locator("main form").evaluate(touchEveryControl);
      await call();
      expect(last()).toBe(json);
    }

    await throughTheForm("delete-many", '{"collection":"posts","filter":{"tags":[]}}');
    await field("filter").fill('{"age": 30, "__proto__": {"a": null}}');
    await call();
    expect(last()).toBe('{"collection":"posts","filter":{"age":30,"__proto__":{"a":null}}}');
    await throughTheForm("aggregate", '{"pipeline":[{"$match":{}},{"$limit":1}]}');
    await throughTheForm("update", '{"note":"","tags":[],"set":{}}');
    await throughTheForm("update", '{"note":null,"tags":["","a\\r\\nb"," c "]}');

    await choose("s0__execute_sql");
    const sql = "DELETE FROM posts -- only the old ones\nWHERE year < 2020";
    await page.evaluate((text) => navigator.clipboard.writeText(text), sql);
    await field("sql").press("ControlOrMeta+v");
    await page.keyboard.type("\nLIMIT 1");
    await call();
    expect(last()).toBe(JSON.stringify({ sql: `${sql}\nLIMIT 1` }));

    await field("sql").clear();
    await field("sql").pressSequentially("DELETE\nFROM posts\nWHERE id = 1");
    await call(() => page.keyboard.press("Control+Enter"));
    expect(last()).toBe(JSON.stringify({ sql: "DELETE\nFROM posts\nWHERE id = 1" }));

    await field("sql").clear();
    await button("JSON").click();
    await field("sql").fill('""');
    await call();
    expect(last()).toBe('{"sql":""}');
    await field("sql").fill('"a\\nb"');
    await button("JSON").click();
    expect(await field("sql").inputValue()).toBe("a\nb");
    expect(upstreams[0].calls).toHaveLength(8);
  });

  test("sends a 64-bit id whole, as the receipt shows", async () => {
    const id = "1915883588174806058";
    const { field, sees, link, choose, call, preview } = await openPlayground([
      { create_row: taking({ row: { type: "integer" } }) },
    ]);
    await choose("s0__create_row");

    await field("row").fill(id);
    expect(await preview()).toContain(`"row": ${id}`);
    await call();
    await link("Receipt").click();
    await sees(/^completed$/);
    await sees(new RegExp(`"row": ${id}`));
  });

  test.skipIf(catalogs.length === 0)(
    "has a field for each argument of real tools, and changes none",
    async () => {
      const { page, button, field, choose, call, preview } = await openPlayground(catalogs);
      const form = page.locator("main form");
      for (const [index, tools] of catalogs.entries()) {
        for (const [tool, { inputSchema }] of Object.entries(tools)) {
          const name = `s${index}__${tool}`;
          await choose(name);
          const labels = await form.locator("label, legend").allTextContents();
          expect(
            labels.map((label) => label.replace("*", "")),
            name,
          ).toEqual(expect.arrayContaining(Object.keys(inputSchema.properties)));
          expect(await preview(), name).toBe("{}");

          const [args] = fc.sample(argumentsFor(inputSchema), { seed: index, numRuns: 1 });
          await button("Edit as JSON").click();
          await field("Arguments, as JSON").fill(stringifyJson(args));
          await button("Use the form").click();
          await form.evaluate(touchEveryControl);
          expect(await call(), name).toBe(stringifyJson({ name, arguments: args }));
        }
      }
    },
  );
});
