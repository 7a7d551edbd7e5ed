import { describe, expect, test } from "vitest";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { has } from "../support/programs.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { openBrowser, peopleAt, returnToTab } from "./browser.ts";
import { createWorkplace, grantManyTools } from "./workplace.ts";

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

async function copy({ page, button }, label) {
  await button(label).click();
  await button("Copied").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("a new employee is told what to do next, and finds all that is theirs and nothing of a colleague's", async () => {
    const workplace = await createWorkplace();
    const { url, world, signedIn, call } = workplace;
    const ana = await signedIn("ana", "/", CLIPBOARD);
    const { page, button, link, card, sees, dialog } = ana;
    const steps = () => card("Do this next").locator("strong").allInnerTexts();
    await eventually(steps).toEqual([
      "Set up your client",
      "Connect your builds account",
      "Connect your wiki account",
    ]);

    expect(await copy(ana, "Copy URL")).toBe(`${url}/mcp`);
    const setups = {};
    for (const client of ["Claude Code", "Cursor", "VS Code", "Codex", "Gemini CLI"]) {
      await button(client).click();
      setups[client] = await copy(ana, "Copy set-up");
      expect(setups[client]).toContain(`${url}/mcp`);
    }
    expect(JSON.parse(setups.Cursor)).toEqual({ mcpServers: { toolgrant: { url: `${url}/mcp` } } });
    expect(JSON.parse(setups["VS Code"]).servers.toolgrant.type).toBe("http");
    expect(JSON.stringify(setups)).not.toMatch(/bearer/i);
    await sees("PAY-*", ana.row("builds.get_issue"));
    await sees("approved by corp:leads", ana.row("tracker.create_issue"));

    const name = "<img src=/planted> Editor";
    const { client_id } = await workplace.register({ client_name: name });
    const [editor, bo] = [await workplace.signIn("ana", { client_id }), await workplace.signIn("bo")];
    const made = await call(editor, "tracker__get_issue");
    await call(editor, "tracker__create_issue", { title: "Refunds" });
    await call(bo, "wiki__get_issue");
    await returnToTab(page);
    await eventually(steps).not.toContain("Set up your client");
    await sees("corp:leads", card("Your approvals"));
    await sees("because it needs an approval", card("Your calls"));
    expect(await card("Your calls").locator("td:first-child").allInnerTexts()).toEqual([
      "tracker.create_issue",
      "tracker.get_issue",
    ]);

    const lee = await signedIn("lee");
    await lee.sees("None is available to corp:lee, who is in corp:leads.");
    await lee.link("Decide on 1 call").click();
    await lee.button("Approve").click();
    await lee.button("Approve", lee.dialog).click();
    await lee.sees("The call is approved.");
    await returnToTab(page);
    await sees("Your agent, to make the same call again", card("Your approvals"));

    await sees(name, card("Your sign-ins"));
    await button("End").click();
    await button("End it", dialog).click();
    await sees("No client is signed in as you.");
    await sees("sign in from it again", card("Do this next"));
    expect([await call(editor, "tracker__get_issue"), await call(bo, "tracker__get_issue")]).toMatchObject([
      { code: "http_401" },
      { code: "ok" },
    ]);
    await link("tracker.get_issue").click();
    await button("Call").waitFor();

    // An administrator has the same page, and everybody's sign-ins.
    const root = await signedIn("root", `/calls/${made.id}`);
    await root.sees(`Sign-in${editor.id}`, root.card("Caller"));
    await root.open("Home");
    await root.sees("Grant yourself some tools");
    await root.sees("Nothing is waiting for a decision.");
    await root.open("Keys");
    await root.field("Show").selectOption("sign-ins");
    await root.sees("revoked", root.row(name));
    await root.button("End", root.row("corp:bo")).click();
    await root.field("Reason (optional)").fill("Laptop lost");
    await root.button("End it").click();
    await root.sees("revoked", root.row("corp:bo"));
    expect((await call(bo, "tracker__get_issue")).code).toBe("http_401");
    await root.page.goto("/history?show=everything");
    await root.sees("corp:ana", root.row("A sign-in ended"));
    await root.sees("Laptop lost", root.row("Revoked a key or a sign-in"));
    expect((await world.admin("key_list", { signIns: true, state: "active" })).keys).toEqual([]);
  });

  test("600 tools fit a phone, and the keyboard reaches everything", async () => {
    const workplace = await createWorkplace();
    await grantManyTools(workplace);
    await workplace.signIn("ana");
    const { page, card, sees } = await workplace.signedIn("ana", "/", {
      viewport: { width: 360, height: 740 },
    });
    const rows = () => card("Your tools").locator("tbody tr").count();
    async function tabTo(locator) {
      for (let presses = 0; presses < 30; presses++) {
        await page.keyboard.press("Tab");
        if (await locator.evaluate((element) => element === document.activeElement)) return;
      }
      throw new Error(`30 presses of Tab did not reach ${locator}.`);
    }

    await sees("604 tools, of builds, erp, tracker, wiki");
    expect(await rows()).toBe(8);
    await tabTo(page.getByRole("button", { name: "VS Code" }));
    await page.keyboard.press("Enter");
    await sees("MCP: Open User Configuration");
    await tabTo(page.getByLabel("Find a tool"));
    await page.keyboard.type("kind_59");
    await sees("11 tools, of erp");
    await tabTo(page.getByRole("button", { name: "Show more tools" }));
    await page.keyboard.press("Enter");
    await eventually(rows).toBe(11);
    await tabTo(page.getByRole("button", { name: "End" }));
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  test("where no Issuer signs clients in, the page says what works instead", async () => {
    const issuer = await startIssuer();
    const world = await createWorld();
    await world.apply(
      ...governing(await world.upstream()),
      issuer.manifest({ clientId: "console" }),
      grant(),
    );
    const server = await world.start("serve", "--dir", world.dir);

    const ana = await peopleAt(issuer, server)("ana", "/", CLIPBOARD);
    await ana.sees(
      "does not sign clients in. Where you see YOUR_KEY, put an API key, from an administrator.",
    );
    expect(await copy(ana, "Copy URL")).toBe(`${server.url}/mcp`);

    const key = await world.admin("key_create", { subject: "ben", groups: ["payments"] });
    const ben = await openBrowser(server, CLIPBOARD);
    await ben.signIn(key);
    await ben.sees("put the API key that you signed in with");
    await ben.button("Cursor").click();
    const { toolgrant } = JSON.parse(
      (await copy(ben, "Copy set-up")).replace("YOUR_KEY", key.token),
    ).mcpServers;
    const response = await fetch(toolgrant.url, {
      method: "POST",
      headers: { ...toolgrant.headers, "content-type": "application/json" },
      body: JSON.stringify({
        ...{ jsonrpc: "2.0", id: 1, method: "tools/call" },
        params: { name: "tracker__get_issue", arguments: { key: "PAY-1" } },
      }),
    });
    expect((await response.json()).result.content[0].text).toBe('{"key":"PAY-1"}');
    await returnToTab(ben.page);
    await ben.sees("You are set up, and nothing is waiting for you.");

    // A part that cannot be read is never taken for one with nothing in it.
    await ben.page.route("**/api/v1/me/connections", (route) => route.abort());
    await returnToTab(ben.page);
    await ben.page.getByRole("alert").waitFor();
    expect(await ben.page.getByText("You are set up").count()).toBe(0);
  });
});
