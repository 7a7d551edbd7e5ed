import { describe, expect, test } from "vitest";
import { has } from "../support/programs.ts";
import { callAs } from "../support/runs.ts";
import { eventually } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { repeatReceipts } from "./receipts.ts";
import { createScene, fetchProposal, merge } from "./scene.ts";

async function operating(path) {
  const scene = await createScene();
  const filled = await scene.fill();
  const ui = await openBrowser(scene.server);
  await ui.signIn(scene.root, path);
  return { ...scene, ...filled, ui };
}

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("an operator abandons the unresolved calls that a filter matches", async () => {
    const { world, lost, ui } = await operating("/unresolved?connector=tracker");
    const { button, field, sees, dialog } = ui;

    await button("Abandon all that match").click();
    await field("Reason").fill("An outage");
    await button("Abandon", dialog).click();

    await sees("Abandoned 1 call.");
    const { resolution } = await world.admin("calls_show", { invocationId: lost.id });
    expect(resolution).toMatchObject({ as: "abandoned", by: "maya", reason: "An outage" });
  });

  test("whoever is on call works through all that needs a person", async () => {
    const { world, server, repository, applied, model, tracker, ana, lost, request, ui } =
      await operating("/");
    const { page, button, link, field, sees, row, open, dialog } = ui;
    const needs = page.getByRole("region", { name: "Needs a person" });

    await sees("Unresolved calls", needs);
    expect(await needs.innerText()).not.toContain("may or may not");
    await needs.getByRole("link", { name: "1 Unresolved calls" }).click();
    await button("Resolve").click();
    await field("It did not happen").check();
    await field("Reason").fill("No such issue");
    await button("Record").click();
    await sees("No call is unresolved.");
    const { resolution } = await world.admin("calls_show", { invocationId: lost.id });
    expect(resolution).toMatchObject({ as: "not-happened", by: "maya", reason: "No such issue" });

    await open("Approvals");
    await button("Approve").click();
    await sees("Retry failed payouts", dialog);
    await button("Approve", dialog).click();
    await sees("Nothing is waiting for approval.");
    tracker.tools.create_issue.run = undefined;
    expect((await callAs(server, ana, "create_issue", request)).code).toBe("ok");

    await open("Holds");
    await button("Restore", row("subject/ben")).click();
    await field("Reason").fill("Laptop found");
    await button("Restore", dialog).click();
    await sees("Nothing is held.");

    await open("Drift");
    const changed = row("Fetch one issue.").getByRole("cell");
    await sees("send it\\u200b to the archive", changed.last());
    expect(await changed.first().textContent()).toBe("description: Fetch one issue.");
    await link("Review again").click();
    await button("Discover").click();
    await field("get_issue changed").waitFor();
    await button("Propose").click();
    await button("Propose this change").click();
    await eventually(applied).toBe(await merge(ui, repository));
    await open("Overview");
    await sees("Nothing is waiting.");

    await open("Access");
    await link("Explain a call").click();
    await field("Arguments (optional)").fill('{ "key": "HR-7" }');
    await field("Tool").fill("tracker.get_issue");
    await field("Groups").fill("payments");
    await button("Explain").click();
    await sees("argument_not_allowed");

    await open("History");
    await sees("maya", row("restore"));
    await button("Verify the audit trail").click();
    await sees("is whole");

    await open("Chat");
    await field("tracker").check();
    await page.getByText("4 of 4 tools").click();
    await field("create_issue").uncheck();
    await field("Message").fill("Are PAY-1 and HR-7 still open?");
    await page.keyboard.press("Enter");
    for (const text of ["State: open", "argument_not_allowed", "I may not read HR-7."])
      await sees(text, page.getByRole("log"));
    const offered = model.requests[0].tools.map((tool) => tool.function.name.replace("tracker__", ""));
    expect(offered.sort()).toEqual(["get_issue", "list_comments", "search_issues"]);
    await field("Message").fill("And now?");
    await page.keyboard.press("Enter");
    await page.getByText("I may not read HR-7.").nth(1).waitFor();
    expect(model.requests.at(-1).messages.filter(({ role }) => role === "user")).toHaveLength(2);

    await repeatReceipts(world, 200, 1);
    const receipts = (await world.receipts({ outcome: "completed" })).reverse();
    const shown = (index) => page.locator(`tbody tr:first-child a[href$="${receipts[index].invocationId}"]`);
    await open("Calls");
    await field("Outcome").selectOption("completed");
    await shown(0).waitFor();
    await eventually(() => row("denied").count()).toBe(0);
    await button("Next page").click();
    await shown(50).waitFor();
    await button("Previous page").click();
    await shown(0).waitFor();
  });

  test("a hold shows on what it stops, and an auditor follows a key, a period and unused access", async () => {
    const { world, ana, ui } = await operating("/keys");
    const { page, button, link, field, sees, row, open, dialog } = ui;

    await sees(/^held$/, row("ben"));
    await link(ana.id).click();
    await row("ana").first().waitFor();
    expect(await row("ci-bot").count()).toBe(0);

    await world.admin("revoke", { target: "connector/wiki", reason: "Its vendor was breached" });
    await page.goto("/connectors/wiki");
    await sees("Its vendor was breached");
    await button("Restore").click();
    await field("Reason").fill("It was not");
    await button("Restore", dialog).click();
    await sees("connector/wiki is restored.");

    await open("Access");
    await field("Until (for a period)").fill("2100-01-01T00:00");
    await button("Filter").click();
    // Before the hold, during it and after it.
    await eventually(() => row("wiki-reads").count()).toBe(3);
    await link("Find unused").click();
    await sees("tracker.list_comments", row("payments-reads"));

    await open("Runs");
    await link("Unblock", row("PAY-812")).click();
    await button("Resolve").waitFor();
  });

  test("every change to a connector or a provider is a branch, and nothing more", async () => {
    const { world, repository, applied, apps, ui } = await operating("/connectors/billing");
    const { page, button, link, field, sees, row, open, dialog } = ui;
    const before = await applied();
    const proposed = async () => repository.git("diff", "main", await fetchProposal(ui, repository));

    await button("Enable").click();
    await button("Propose").click();
    expect(await proposed()).toMatch(/^\+ +enabled: true/m);
    await button("Done").click();

    await link("Edit").click();
    await field("Description (optional)").fill("Invoices");
    await button("Propose the Connector alone").click();
    expect(await proposed()).toMatch(/^\+ +description: Invoices/m);

    await link("Done").click();
    await link("tracker").click();
    await link("Grant tools").click();
    for (const name of ["Run the test", "Continue"]) await button(name).click();
    await field("Project").fill("checkout");
    await field("Roles").fill("implementer");
    await field("Argument rules (optional)").fill("key: PAY");
    await button("Propose").click();
    await sees("The argument rules cannot be used: the text is not valid JSON");
    await field("Argument rules (optional)").fill("");
    await button("Propose").click();
    expect(await proposed()).toMatch(/^\+ +project: checkout/m);

    await link("Done").click();
    await link("wiki").click();
    await button("Remove").click();
    await sees("This is a preview.");
    await button("Propose").click();
    expect((await proposed()).match(/^deleted file/gm)).toHaveLength(3);
    await button("Done").click();
    expect((await world.admin("holds_list")).holds).toHaveLength(1);
    await button("Disable").click();
    await button("Hold and propose").click();
    expect(await proposed()).toMatch(/^\+ +enabled: false/m);
    expect((await world.admin("holds_list")).holds.map(({ target }) => target)).toContain("connector/wiki");
    await button("Done").click();

    await open("Providers");
    await field("Search").fill("ware");
    await page.keyboard.press("Enter");
    await sees(/^1 provider$/);
    await link("Warehouse").click();
    await page.getByText("input fields").click();
    await sees("required", row("db"));
    await button("Connect").click();
    await field("User").fill("agents");
    await field("Password").fill("pa55-canary");
    await field("Groups", dialog).fill("analysts");
    await button("Save and propose").click();
    const listing = await proposed();
    expect(listing).toMatch(/^\+ +warehouse:[\s\S]*analysts/m);
    expect(listing).not.toContain("pa55-canary");
    expect(apps.accounts.get("warehouse").values).toEqual({ user: "agents", password: "pa55-canary" });

    expect([await applied(), repository.branches().main]).toEqual([before, before]);
  });
});
