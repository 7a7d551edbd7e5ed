import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gitops } from "../controllers/gitops.ts";
import { boundary, toFiles } from "../support/manifests.ts";
import { ADMIN_TOKEN, fronting, RUNTIME_TOKEN, startOpenConnector } from "../support/open-connector.ts";
import { has } from "../support/programs.ts";
import { eventually } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey, merge } from "./scene.ts";

/** Signs in, in a browser whose polls can be brought forward. */
async function watching(world, server, path) {
  const ui = await openBrowser(server);
  await ui.page.clock.install();
  await ui.signIn(await adminKey(world), path);
  const soonSees = (text, within) =>
    eventually(async () => {
      await ui.page.clock.fastForward(60_000);
      return within.innerText();
    }).toContain(text);
  return { ...ui, soonSees };
}

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("the Overview says that nothing is waiting only when it knows so", async () => {
    const { world, tracker, repository, start, applied } = await gitops();
    const server = await start("serve");
    const { page, button, link, dialog, soonSees } = await watching(world, server, "/");
    const needs = page.getByRole("region", { name: "Needs a person" });
    const isClear = () => soonSees("Nothing is waiting.", needs);
    async function says(text) {
      await soonSees(text, needs);
      expect(await needs.innerText()).not.toContain("Nothing is");
      expect(await page.getByRole("main").innerText()).not.toMatch(/toolgrant (sync|resume)|\dT\d\d:/);
    }
    await isClear();

    renameSync(repository.url, `${repository.url}.away`);
    await says("The repository cannot be fetched.");
    renameSync(`${repository.url}.away`, repository.url);
    await isClear();

    await world.admin("suspend", { reason: "Change freeze" });
    await says("Syncing is suspended.");
    await world.admin("resume");
    await isClear();

    const rewritten = repository.commit({}, "Rewrite history", "--amend");
    await says("The newest commit was refused.");
    await button("Accept the rewrite").click();
    await button("Accept and sync", dialog).click();
    await eventually(applied).toBe(rewritten);
    await isClear();

    for (const route of ["**/api/v1/approvals?*", "**/api/v1/status"]) {
      await page.route(route, (request) => request.abort());
      await says("More may be waiting");
      await page.unroute(route);
      await isClear();
    }

    tracker.intercept((_message, _request, response) => response.writeHead(503).end());
    await world.admin("drift", { discover: true });
    await says("Unreachable");
    await link("1 Unreachable Connectors whose calls fail").click();
    await page.getByRole("row").filter({ hasText: "tracker" }).waitFor();
  });

  test("the Overview says once that a team's folder is stopped, and the History has its Boundary", async () => {
    const { world, repository, start } = await gitops();
    const { page, open, soonSees } = await watching(world, await start("serve"), "/");
    const needs = page.getByRole("region", { name: "Needs a person" });
    repository.commit({ ...toFiles(boundary("support", {})), "teams/support/broken.yaml": "kind: Grant\n" });

    await soonSees("A commit was applied only in part.", needs);
    expect(await needs.innerText()).not.toMatch(/teams.support|Nothing is/);
    await soonSees("teams/support/", page.getByRole("region", { name: "Sync" }));
    await open("History");
    await soonSees("create Boundary/support", page.getByRole("main"));
  });

  test("the Overview says when no controller follows the repository", async () => {
    const { world, start, connector } = await gitops();
    const follower = await start("controller");
    await eventually(connector).toMatchObject({ state: "connected" });
    await follower.stop();
    const { page, soonSees } = await watching(world, await world.start("serve"), "/");

    await soonSees("No controller is running.", page.getByRole("region", { name: "Needs a person" }));
  });

  test("the pages of providers follow a merge and a hold without a reload", async () => {
    const { world, repository, start } = await gitops({ empty: true });
    const apps = await startOpenConnector();
    world.secret("apps", RUNTIME_TOKEN);
    world.secret("apps-admin", ADMIN_TOKEN);
    repository.commit(toFiles(...fronting({ url: apps.url })));
    const ui = await watching(world, await start("serve"), "/providers/github");
    const { page, button, field, dialog, row, open, soonSees } = ui;
    const main = page.getByRole("main");

    await button("Connect").click();
    await field("Account").selectOption("API key");
    await dialog.locator("[type=password]").fill("s3cret");
    await field("Groups").fill("payments");
    await button("Save and propose").click();
    await ui.sees("The account is connected.", dialog);
    await soonSees("API key", page.getByRole("region", { name: "Connection", includeHidden: true }));
    await merge(ui, repository);
    await button("Done").click();
    await soonSees("Groups payments", main);

    await button("Disconnect").click();
    await button("Disconnect", dialog).click();
    await ui.sees("The server has forgotten the account.", dialog);
    await button("Done").click();

    await open("Providers");
    await soonSees("restricted", row("GitHub"));
    repository.commit(toFiles(...fronting({ url: apps.url, providers: { github: {} } })));
    await soonSees("open", row("GitHub"));
    await world.admin("disable", { connector: "apps", reason: "incident" });
    await soonSees("apps is held, so nothing is sent to its server. Use “Restore” on the Holds page", main);
  });
});
