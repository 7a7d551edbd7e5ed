import { describe, expect, test } from "vitest";
import { has } from "../support/programs.ts";
import { openBrowser } from "./browser.ts";
import { createWorkplace } from "./workplace.ts";

const PHONE = { viewport: { width: 360, height: 700 } };
const NO_SUCH_REQUEST = "There is no request for you at this address.";

const buttonsOf = ({ page }) => page.getByRole("main").getByRole("button").allInnerTexts();

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("the link to a request survives signing in, and shows each person that request as it stands", async () => {
    const { url, world, browser, signedIn, signIn, call } = await createWorkplace();
    const editor = await signIn("ana");
    const title = `<img src=/planted> ${"long".repeat(40)}`;
    const file = (args = { title }) => call(editor, "tracker__create_issue", args);
    const [{ approvalId, url: link }, other] = [await file(), await file({ title: "Another" })];
    const path = `/approvals/${approvalId}`;

    const lee = await browser(PHONE);
    await lee.page.goto(link);
    await lee.sees("Sign in to see this request for approval.");
    await lee.signIn("lee");
    await lee.sees("corp:ana is waiting for you to approve or reject this call.");
    await lee.sees(title, lee.card("Arguments"));
    expect(await buttonsOf(lee)).toEqual(["Reject", "Approve"]);
    expect(await lee.page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);

    const ana = await signedIn("ana");
    await ana.link("Approval", ana.card("Your calls")).last().click();
    await ana.sees("Waiting for corp:leads to approve this call.");
    expect([ana.page.url(), await buttonsOf(ana)]).toEqual([link, ["Reject"]]);
    expect((await world.admin("approvals_list", { state: "pending" })).approvals).toHaveLength(2);

    await lee.button("Approve").click();
    await lee.button("Approve", lee.dialog).click();
    await ana.sees("corp:lee approved one call");
    const made = await file();
    await lee.sees("The approved call has been made.");
    expect(await buttonsOf(lee)).toEqual([]);

    const root = await signedIn("root", `/calls/${made.id}`);
    await root.link(approvalId).click();
    await root.link("Receipt").click();
    expect(root.page.url()).toBe(`${url}/calls/${made.id}`);

    await world.sql("update approvals set expires_at = now() where id = $1", [other.approvalId]);
    const withKey = await openBrowser({ url });
    const key = await world.admin("key_create", { subject: "kim", groups: ["corp:leads"] });
    await withKey.signIn(key, `/approvals/${other.approvalId}`);
    await withKey.sees("This request has expired, undecided.");
    expect(await buttonsOf(withKey)).toEqual([]);

    const bo = await signedIn("bo", path);
    for (const unknown of [path, "/approvals/0123", `/approvals/${"0".repeat(100)}`, "/approvals/%20"]) {
      await bo.page.goto(unknown);
      await bo.sees(NO_SUCH_REQUEST);
      await bo.sees("You are signed in as corp:bo");
    }
  });

  test("an administrator's home page finds their own request behind everybody else's", async () => {
    const { url, world, call } = await createWorkplace();
    const key = (subject, admin) => world.admin("key_create", { subject, groups: ["corp:payments"], admin });
    const [maya, bot] = [await key("maya", true), await key("ci-bot", false)];
    const { approvalId } = await call(maya, "tracker__create_issue", { title: "Mine" });
    for (let n = 0; n < 51; n++) await call(bot, "tracker__create_issue", { title: `Issue ${n}` });

    const { page, link, signIn, sees } = await openBrowser({ url });
    await signIn(maya, "/home");
    await link("tracker.create_issue", page.getByRole("table", { name: "Your approvals" })).click();
    await sees("Mine");
    expect(page.url()).toBe(`${url}/approvals/${approvalId}`);
  });
});
