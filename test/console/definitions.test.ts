import { expect, test } from "vitest";
import { has } from "../support/programs.ts";
import { createWorld, governing } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey } from "./scene.ts";

const MARKUP = "<img src=/planted onerror=alert(1)>";
const withKey = (key) => ({ type: "object", properties: { key } });

test.runIf(has("chromium"))(
  "a reviewer reads tools as YAML, and sees one diff in the wizard and on the drift page",
  { timeout: 180_000 },
  async () => {
    const world = await createWorld();
    const tracker = await world.upstream({
      tools: { get_issue: { inputSchema: withKey({ type: "string", description: "The key." }) } },
    });
    await world.apply(...governing(tracker));
    const ui = await openBrowser(await world.start("serve", "--dir", world.dir));
    const { page, button, link, field, row, open } = ui;
    const diff = page.getByRole("table", { name: "Reviewed beside Upstream now" });
    async function diffRows() {
      await diff.waitFor();
      return diff.locator("tbody tr").evaluateAll((rows) => {
        return rows.map(({ cells }) => Array.from(cells, ({ textContent }) => textContent));
      });
    }
    async function schemaIn(entry) {
      await entry.getByText("Schema", { exact: true }).click();
      return entry.locator("pre").textContent();
    }

    await ui.signIn(await adminKey(world), "/connectors/tracker");
    expect(await schemaIn(row("get_issue"))).toContain(
      "inputSchema:\n  type: object\n  properties:\n    key:\n      type: string\n      description: The key.\n",
    );

    tracker.tools.get_issue.inputSchema = withKey({ type: "string", description: `${MARKUP}\u202e` });
    const escaped = `      description: "${MARKUP}\\u202e"`;
    await open("Drift");
    await button("Check upstreams now").click();
    const inDrift = await diffRows();
    expect(inDrift[0]).toEqual(["inputSchema.properties.key"]);
    expect(inDrift).toContainEqual(["      description: The key.", escaped]);

    await link("Review again").click();
    await button("Discover").click();
    await field("get_issue changed").waitFor();
    expect(await diffRows()).toEqual(inDrift);
    expect(await page.getByText("changed", { exact: true }).count()).toBe(1);
    expect(await schemaIn(page.getByRole("listitem").filter({ has: diff }))).toContain(escaped);
    expect(await page.locator("[src*=planted], [onerror]").count()).toBe(0);
  },
);
