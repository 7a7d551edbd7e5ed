import { describe, expect, test } from "vitest";
import { gitops } from "../controllers/gitops.ts";
import { has } from "../support/programs.ts";
import { eventually } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey, merge } from "./scene.ts";

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("an administrator connects a server, calls its tool, finds the receipt, and revokes", async () => {
    const { world, repository, start, applied } = await gitops({ empty: true });
    const tracker = await world.upstream({ headers: { authorization: "Bearer s3cret-canary" } });
    world.secret("tracker", "s3cret-canary");
    repository.commit();
    const ui = await openBrowser(await start("serve"));
    const { page, button, link, field, sees, row, open, dialog } = ui;
    await ui.signIn(await adminKey(world));

    await link("Connect a server").first().click();
    await field("Name").fill("tracker");
    await field("URL").fill(tracker.url);
    await button("Continue").click();
    await button("Continue").click();
    await button("Run the test").click();
    // Without the credential the test fails, and there is no way past it.
    await sees("401", page.getByRole("alert"));
    expect(await button("Continue").count()).toBe(0);

    await button("Back").click();
    await field("Authentication").selectOption("bearer");
    await field("Secret").selectOption("file tracker");
    await button("Continue").click();
    await button("Run the test").click();
    await button("Send it and test").click();
    expect(tracker.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    await field(`I trust ${new URL(tracker.url).origin} with this secret`).check();
    await button("Send it and test").click();

    await field("get_issue").check();
    await field("create_issue").check();
    await button("Continue").click();
    await field("Groups").fill("payments");
    await field("Grant name (optional)").fill("reads");
    await field("create_issue").uncheck();
    await button("Back").click();
    await field("Effect of get_issue").selectOption("read");
    await button("Continue").click();
    await button("Propose").click();
    await sees("tracker.get_issue does not claim to be read-only");
    await button("Propose this change").click();
    await sees("Pushed");
    await sees("gains", row("tracker.get_issue"));
    expect(await row("tracker.create_issue").count()).toBe(0);
    expect((await world.admin("status")).connectors).toEqual([]);

    await eventually(applied).toBe(await merge(ui, repository));
    expect(repository.git("log", "--patch")).not.toContain("s3cret-canary");
    await eventually(async () => (await world.admin("status")).connectors[0].state).toBe("connected");
    await open("Playground");
    await link("get_issue").click();
    await page.getByLabel("key").fill("PAY-1");
    await button("Call").click();
    await sees('{"key":"PAY-1"}');

    await open("Calls");
    await row("tracker.get_issue").getByRole("link").click();
    await sees("Passed, and not kept: key.");
    const [receipt] = await world.receipts();
    expect(receipt).toMatchObject({ subject: "maya", grant: "reads", effect: "read", outcome: "completed" });
    expect(page.url()).toContain(receipt.invocationId);

    await open("Access");
    await button("Revoke").click();
    await field("Reason").fill("INC-2041");
    await field("Also propose removing it from git").check();
    await button("Revoke now").click();
    await sees("loses", dialog);

    await page.goto("/playground?tool=tracker__get_issue");
    await field("Arguments, as JSON").fill('{ "key": "PAY-2" }');
    await button("Call").click();
    await sees(/^revoked$/);
    expect(tracker.calls).toHaveLength(1);
    await link("Receipt").click();
    await sees(/^denied$/);
  });

  test("the keyboard alone signs in, skips the menu, calls a tool and works a dialog", async () => {
    const { world, tracker, start, connector } = await gitops();
    const server = await start("serve");
    await eventually(connector).toMatchObject({ state: "connected" });
    const { page, sees, dialog, link } = await openBrowser(server);
    const { keyboard } = page;
    const focused = () =>
      page.evaluate(() => (document.activeElement.labels?.[0] ?? document.activeElement).textContent.trim());
    const hasRing = () =>
      page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle !== "none");
    async function tabTo(name, { within = 25, key = "Tab" } = {}) {
      for (let presses = 0; presses < within; presses++) {
        await keyboard.press(key);
        expect(await hasRing(), await focused()).toBe(true);
        if ((await focused()) === name) return;
      }
      throw new Error(`${within} presses did not reach ${name}.`);
    }

    await page.goto("/holds");
    await eventually(focused).toBe("API key");
    await keyboard.insertText((await adminKey(world)).token);
    await keyboard.press("Enter");
    await sees("Nothing is held.");
    await tabTo("Skip to content", { within: 1 });
    await keyboard.press("Enter");
    await tabTo("Place a hold", { within: 1 });

    await keyboard.press("Enter");
    await eventually(focused).toBe("Kind");
    await keyboard.press("Escape");
    await dialog.waitFor({ state: "detached" });
    expect(await focused()).toBe("Place a hold");

    await keyboard.press("Enter");
    await eventually(focused).toBe("Kind");
    for (const text of ["tool", "tracker/create_issue"])
      await keyboard.type(text).then(() => keyboard.press("Tab"));
    await keyboard.type("It files duplicates\n");
    await sees("tool/tracker/create_issue is held.", page.getByRole("status"));
    expect((await world.admin("holds_list")).holds).toMatchObject([
      { target: "tool/tracker/create_issue", by: "maya" },
    ]);

    await tabTo("Playground", { key: "Shift+Tab" });
    await keyboard.press("Enter");
    await link("get_issue").waitFor();
    await tabTo("get_issue", { within: 2 });
    await keyboard.press("Enter");
    await page.getByLabel("key").waitFor();
    await tabTo("key*", { within: 2 });
    await keyboard.type("PAY-1\n");
    await sees(/^completed$/);
    expect(tracker.calls).toMatchObject([{ arguments: { key: "PAY-1" } }]);
    expect(await page.title()).toBe("Playground · toolgrant");
  });
});
