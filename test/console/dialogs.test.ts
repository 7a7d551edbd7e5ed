import { describe, expect, test } from "vitest";
import { createGate } from "../support/gate.ts";
import { has } from "../support/programs.ts";
import { eventually } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { createScene } from "./scene.ts";

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("a dialog acts once, however its button is pressed", async () => {
    const { world, server, root } = await createScene();
    const { page, signIn, button, field, dialog, row, sees } = await openBrowser(server);
    const keysOf = async (subject) =>
      (await world.admin("key_list", {})).keys.filter((key) => key.subject === subject);
    async function startKey(subject) {
      await button("Create a key").click();
      await field("Subject").fill(subject);
    }
    await signIn(root, "/keys");

    // Both submissions come before the page renders again.
    await startKey("twice");
    await dialog.locator("form").evaluate((form) => [form.requestSubmit(), form.requestSubmit()]);
    await button("Done").click();
    await row("twice").first().waitFor();
    expect(await keysOf("twice")).toHaveLength(1);

    // The server answers between the two clicks, so the second lands on Done.
    await startKey("slowly");
    await button("Create").click();
    await button("Done").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    expect(await dialog.isVisible()).toBe(true);
    await sees(/^tg_/, dialog);
    await button("Done").click();

    // Enter, held down on the button that opens a dialog, does not confirm it.
    await button("Revoke", row("slowly")).focus();
    await page.keyboard.down("Enter");
    await dialog.waitFor();
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    await button("Cancel").click();
    expect(await keysOf("slowly")).toMatchObject([{ state: "active" }]);
  });

  test("by keyboard, a dialog takes the focus and gives it back, and cannot be left while it acts", async () => {
    const { server, root } = await createScene();
    const { page, signIn, button, field, dialog, sees } = await openBrowser(server);
    const isFocused = (locator) => () => locator.evaluate((element) => element === document.activeElement);
    await signIn(root, "/keys");

    await button("Create a key").press("Enter");
    await eventually(isFocused(field("Subject", dialog))).toBe(true);
    await page.keyboard.press("Escape");
    await eventually(isFocused(button("Create a key"))).toBe(true);

    const gate = createGate();
    await page.route("**/api/v1/keys", async (route) => {
      if (route.request().method() === "POST") await gate.hold();
      await route.continue();
    });
    await page.keyboard.press("Enter");
    await field("Subject", dialog).fill("ci-bot");
    await page.keyboard.press("Enter");
    await gate.reached;
    await dialog.locator("[aria-busy=true]").waitFor();
    // A browser lets a page cancel only the first Escape.
    for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
    gate.open();
    await sees(/^tg_/, dialog);
    await button("Done").press("Enter");
    await eventually(isFocused(button("Create a key"))).toBe(true);
  });

  test("an error names fields by their labels, and pages instead of commands", async () => {
    const { server, root } = await createScene();
    const { page, signIn, button, field, dialog } = await openBrowser(server);
    const alert = (within) => () => within.getByRole("alert").textContent();
    await signIn(root, "/keys");

    await button("Create a key").click();
    await field("Subject", dialog).fill("ci\u200bbot");
    await field("Lifetime").fill("a while");
    await button("Create").click();
    await eventually(alert(dialog)).toMatch(
      /^“Subject” must be one line of text, with no invisible characters\. “Lifetime” must be a whole number with a unit/,
    );

    await field("Subject", dialog).fill("ci-bot");
    await field("Lifetime").fill("90 days");
    await button("Create").click();
    await button("Done").waitFor();

    await page.goto("/holds");
    await button("Place a hold").click();
    await field("Kind").selectOption("run");
    await field("Name").fill("0123456789abcdef");
    await field("Reason").fill("A test");
    await button("Hold now").click();
    await eventually(alert(dialog)).toContain("The Runs page shows the ids.");
  });
});
