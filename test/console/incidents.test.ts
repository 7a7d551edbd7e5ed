import { describe, expect, test } from "vitest";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { has } from "../support/programs.ts";
import { callAs, checkout, invokeAs, RUN, runGrant } from "../support/runs.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { peopleAt } from "./browser.ts";

/** At the Issuer corp, maya is an administrator, lee approves, and ana calls. So does ci-bot, with a key. */
async function incident() {
  const people = {
    maya: { groups: ["platform"] },
    lee: { groups: ["leads"] },
    ana: { groups: ["payments"] },
  };
  const issuer = await startIssuer({ people });
  const world = await createWorld({ env: { TOOLGRANT_ADMIN_GROUPS: "corp:platform" } });
  await world.apply(
    ...governing(await world.upstream()),
    issuer.manifest({ clientId: "console" }),
    checkout(),
    runGrant(),
    grant("reads"),
    grant("files", {
      tools: ["create_issue"],
      to: { groups: ["payments", "corp:payments"] },
      approval: { by: ["corp:leads"] },
    }),
  );
  const server = await world.start("serve", "--dir", world.dir);
  const bot = await world.admin("key_create", { subject: "ci-bot", groups: ["payments"] });
  const signedIn = peopleAt(issuer, server);
  return {
    world,
    issuer,
    server,
    bot,
    signedIn,
    start: (task) => invokeAs(world, bot, "run_start", { ...RUN, task }),
  };
}

const queryOf = ({ page }) => Object.fromEntries(new URL(page.url()).searchParams);

describe.runIf(has("chromium"))("in Chromium", { timeout: 240_000 }, () => {
  test("a leaked token is followed by its id, and its secret reaches no address", async () => {
    const { world, issuer, server, bot, start, signedIn } = await incident();
    const [run, jwt] = [await start("PAY-1"), await issuer.mint()];
    await start("PAY-2");
    await callAs(server, bot, "get_issue", { key: "PAY-1" });
    await world.admin("key_create", { subject: "newest" });
    const ui = await signedIn("maya", "/calls");
    const { page, field, button, row, sees, open } = ui;
    const addresses = [];
    page.on("request", (request) => addresses.push(request.url()));
    page.on("framenavigated", (frame) => addresses.push(frame.url()));
    async function paste(label, text) {
      await field(label).fill(text);
      await page.keyboard.press("Enter");
    }

    await paste("Caller", ` Authorization: Bearer ${bot.token} `);
    await eventually(() => queryOf(ui)).toEqual({ key: bot.id });
    await sees("Only its id was kept.");
    await row("ci-bot").waitFor();
    await paste("Key id", `${bot.token.slice(0, 40)} ${bot.token.slice(40)}`);
    await eventually(() => field("Key id").inputValue()).toBe(bot.id);
    await paste("Key id", run.token);
    await eventually(() => queryOf(ui)).toEqual({ run: run.id });
    await paste("Caller", jwt);
    await sees("was dropped");

    for (const name of ["Access", "Connectors", "Approvals", "History"]) {
      await open(name);
      await page.getByRole("heading", { level: 1, name }).waitFor();
      await page.getByRole("search").getByRole("textbox").first().fill(`Bearer ${bot.token}`);
      await page.keyboard.press("Enter");
      await eventually(() => Object.values(queryOf(ui))).toEqual([bot.id]);
    }
    await open("Runs");
    await paste("Task", run.token);
    await eventually(() => page.locator("tbody tr").allTextContents()).toEqual([
      expect.stringContaining("PAY-1"),
    ]);

    await open("Keys");
    await sees("newest", page.locator("tbody tr").first());
    await paste("Search", bot.token);
    await eventually(() => page.locator("tbody tr").allTextContents()).toEqual([
      expect.stringContaining("ci-bot"),
    ]);

    await open("Holds");
    await button("Place a hold").click();
    await field("Name").fill(`Bearer ${run.token}`);
    await page.keyboard.press("Tab");
    expect([await field("Kind").inputValue(), await field("Name").inputValue()]).toEqual(["run", run.id]);
    await paste("Reason", "INC-1");
    await sees(`run/${run.id} is held.`);
    await open("Runs");
    await sees(/^held$/, row("PAY-1"));
    await sees(/^active$/, row("PAY-2"));
    for (const secret of [bot.token.slice(-20), run.token.slice(-20), jwt.slice(-20)])
      expect(addresses.filter((address) => address.includes(secret))).toEqual([]);

    // A link that somebody else made has been sent already, but is not kept or passed on.
    await page.goto(`/calls?key=${bot.token}`);
    await row("ci-bot").waitFor();
    expect(queryOf(ui)).toEqual({ key: bot.id });
    expect(addresses.filter((address) => address.includes("/api/") && address.includes(bot.token))).toEqual(
      [],
    );
  });

  test("two holds on a target end one by one, and holding oneself takes a second step", async () => {
    const { world, server, bot, signedIn } = await incident();
    const { page, field, button, row, sees, open, dialog } = await signedIn("maya", "/holds");
    const reasons = async () => (await world.admin("holds_list")).holds.map(({ reason }) => reason);
    async function hold(kind, name, reason) {
      await button("Place a hold").click();
      await field("Kind").selectOption(kind);
      await field("Name").fill(name);
      await field("Reason").fill(reason);
      await button("Hold now").click();
    }

    await world.admin("revoke", { target: "tool/tracker/get_issue", reason: "INC-1" });
    await hold("tool", "tracker__get_issue", "INC-2");
    await sees("tool/tracker/get_issue is held. It now has 2 holds");
    await button("Restore", row("INC-1")).click();
    await sees("It stays held by corp:maya: INC-2", dialog);
    await field("Reason").fill("Closed");
    await button("Restore", dialog).click();
    await sees("That hold has ended");
    expect([await reasons(), (await callAs(server, bot, "get_issue", { key: "A" })).code]).toEqual([
      ["INC-2"],
      "revoked",
    ]);

    await open("Keys");
    await button("Create a key").click();
    await field("Subject").fill("spare");
    await field("Lifetime").fill("three months");
    await field("Administrator").check();
    await button("Create").click();
    await sees("“Lifetime” must be a whole number with a unit", dialog);
    await field("Lifetime").fill("90 days");
    await button("Create").click();
    const spare = { token: await dialog.locator("pre").textContent() };
    await button("Done").click();
    await sees("in 90 days", row("spare"));

    await open("Holds");
    await hold("subject", "corp:maya", "Oops");
    await sees("This hold locks you out.", dialog);
    await button("Cancel").click();
    await hold("issuer", "corp", "Meant");
    await sees("This hold locks you out.", dialog);
    expect(await reasons()).toEqual(["INC-2"]);
    await field("I understand that I will be signed out").check();
    await button("Hold now").click();

    await field("API key").fill(spare.token);
    await page.keyboard.press("Enter");
    await row("issuer/corp").waitFor();
    await open("Keys");
    await button("Revoke", row("spare")).click();
    await sees("You are signed in with this key", dialog);
  });

  test("each person is offered only what they may do with a request", async () => {
    const { world, issuer, server, bot, signedIn } = await incident();
    const token = await issuer.mint({ sub: "ana", groups: ["payments"] });
    const ask = async (caller, title) => (await callAs(server, caller, "create_issue", { title })).approvalId;
    const [wanted] = [
      await ask({ token }, "Wanted"),
      await ask({ token }, "Mistaken"),
      await ask(bot, "Leaked"),
    ];
    const card = ({ page }, title) => page.getByRole("region").filter({ hasText: title });
    async function offered(ui, title) {
      await card(ui, title).waitFor();
      return card(ui, title).getByRole("button").allTextContents();
    }

    expect(await offered(await signedIn("maya", "/approvals"), "Wanted")).toEqual(["Reject"]);
    const ana = await signedIn("ana", "/approvals");
    expect(await offered(ana, "Wanted")).toEqual(["Reject"]);
    await ana.button("Reject", card(ana, "Mistaken")).click();
    await ana.button("Reject", ana.dialog).click();
    await ana.sees("The call is rejected.");

    await world.admin("revoke", { target: "subject/ci-bot", reason: "INC-1" });
    const lee = await signedIn("lee", "/approvals");
    expect([await offered(lee, "Wanted"), await offered(lee, "Leaked")]).toEqual([
      ["Reject", "Approve"],
      ["Reject"],
    ]);
    await lee.sees('There is a hold on "subject/ci-bot".');
    await world.admin("key_revoke", { id: bot.id });
    await lee.button("Approve").click();
    await lee.button("Approve", lee.dialog).click();
    await lee.sees("Nothing is waiting for approval.");
    await lee.field("State").selectOption("cancelled");
    expect(await offered(lee, "Leaked")).toEqual([]);

    await ana.page.reload();
    expect(await ana.link("Make the call").getAttribute("href")).toBe(`/playground?approval=${wanted}`);
  });

  test("the history shows a hold behind many runs, and its times keep their seconds and zone", async () => {
    const { world, bot, start, signedIn } = await incident();
    await world.admin("revoke", { target: "grant/reads", reason: "INC-1" });
    for (let n = 0; n < 25; n++) await invokeAs(world, bot, "run_finish", { id: (await start("PAY-1")).id });
    const ui = await signedIn("maya", "/history", { timezoneId: "Asia/Kolkata" });
    const { page, field, button, row, sees } = ui;

    await sees(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC\+5:30$/, row("INC-1"));
    await field("Show").selectOption("everything");
    await row("Finished a run").first().waitFor();
    const first = () => page.locator("tbody time").first().getAttribute("datetime");
    const newest = await first();
    await button("Next page").click();
    await eventually(first).not.toBe(newest);
    await button("Next page").click();
    await row("INC-1").waitFor();

    await page.goto("/calls?since=2020-03-10T08:00:09.500Z");
    await sees(/Times are in Asia\/(Kolkata|Calcutta), now UTC\+5:30/);
    expect(await field("From").inputValue()).toBe("2020-03-10T13:30:09");
    await field("Until").fill("2020-03-10T13:30:41");
    await button("Filter").click();
    await eventually(() => queryOf(ui)).toEqual({
      since: "2020-03-10T08:00:09.500Z",
      until: "2020-03-10T08:00:41.000Z",
    });
  });
});
