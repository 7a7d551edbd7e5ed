import { describe, expect, test } from "vitest";
import { forged } from "../controllers/forged.ts";
import { has } from "../support/programs.ts";
import { eventually } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey } from "./scene.ts";

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("the Overview and Drift link to a refresh's pull request, and a failing forge needs a person", async () => {
    const { world, forge, start, shown, describeTool } = await forged("github");
    const server = await start("serve");
    await describeTool("Second.");
    await eventually(shown).toMatchObject({ pullRequests: [{ state: "open" }] });
    forge.token = "another-token";
    await world.admin("sync");
    await eventually(shown).toMatchObject({ problems: [{ code: "forge_forbidden" }] });

    const { page, signIn, link, sees, open } = await openBrowser(server);
    const linkIn = (name) =>
      link("Refresh the Review tracker", page.getByRole("region", { name })).getAttribute("href");
    await signIn(await adminKey(world));
    await sees("Replace the token.", page.getByRole("region", { name: "Needs a person" }));
    expect(await linkIn("Sync")).toBe(forge.pulls[0].url);
    await open("Drift");
    expect(await linkIn("tracker.get_issue")).toBe(forge.pulls[0].url);
  });
});
