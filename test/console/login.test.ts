import { describe, expect, onTestFinished, test } from "vitest";
import { gitops } from "../controllers/gitops.ts";
import { startIssuer } from "../support/issuer.ts";
import { protect, registeredClient, storedTokens, tokenRequests } from "../support/oauth.ts";
import { reservePort } from "../support/ports.ts";
import { has } from "../support/programs.ts";
import { eventually } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey, merge } from "./scene.ts";

const SECRET = "client-secret-7d41c09e";

/** The console is at `localhost` and the issuer at 127.0.0.1, so the way back is from another site. */
async function behindOAuth() {
  const { port, release } = await reservePort();
  onTestFinished(release);
  const url = `http://localhost:${port}`;
  const scene = await gitops({ empty: true, env: { TOOLGRANT_PUBLIC_URL: url } });
  const { world, tracker, repository, start } = scene;
  const client = registeredClient(SECRET, { application_type: "web", redirect_uris: [`${url}/connected`] });
  const issuer = await startIssuer({ clients: [client] });
  const gate = protect(tracker, issuer);
  repository.commit();
  await start("serve", "--listen", `127.0.0.1:${port}`);
  const ui = await openBrowser({ url }, { also: [issuer.url] });
  await ui.signIn(await adminKey(world), "/connect");
  await ui.field("Name").fill("tracker");
  await ui.field("URL").fill(tracker.url);
  await ui.button("Continue").click();
  await ui.field("Authentication").selectOption("oauth2");

  async function openLoginPage() {
    const [tab] = await Promise.all([
      ui.context.waitForEvent("page"),
      ui.link("Open the login page").click(),
    ]);
    await tab.getByLabel("Name").waitFor();
    return tab;
  }
  async function logIn(tab, person) {
    await tab.getByLabel("Name").fill(person);
    await tab.getByRole("button", { name: "Sign in" }).click();
  }
  return { ...scene, url, issuer, gate, ui, openLoginPage, logIn };
}

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("an administrator goes from a server that takes a login to a granted tool, with no terminal", async () => {
    const { world, tracker, repository, applied, issuer, gate, ui, openLoginPage, logIn } =
      await behindOAuth();
    const { page, button, link, field, sees, open } = ui;
    await button("Continue").click();
    await button("Run the test").click();
    await sees(new URL(issuer.url).host, page.getByRole("region", { name: "Login" }));

    await (await openLoginPage()).close();
    const declined = await openLoginPage();
    await declined.getByRole("button", { name: "Cancel" }).click();
    await sees("was cancelled or refused (access_denied)", page.getByRole("alert"));
    await sees("was cancelled or refused", declined.getByRole("alert"));
    expect(await storedTokens(world)).toEqual([]);

    const tab = await openLoginPage();
    await Promise.all([tab.waitForEvent("close"), logIn(tab, "robot")]);
    await field("get_issue").check();
    await field("Effect of get_issue").selectOption("read");
    await button("Continue").click();
    await field("Groups").fill("payments");
    await button("Propose").click();
    await button("Propose this change").click();
    await eventually(applied).toBe(await merge(ui, repository));
    await eventually(async () => (await world.admin("status")).connectors[0]).toMatchObject({
      state: "connected",
      nextStep: null,
    });

    await open("Playground");
    await link("get_issue").click();
    await page.getByLabel("key").first().fill("PAY-1");
    await button("Call").click();
    await sees(/^completed$/);
    expect(gate.accepted).toMatchObject([{ sub: "robot" }]);
    expect(tokenRequests(issuer)).toBe(1);

    await world.sql("update oauth_tokens set sealed = null");
    await page.goto("/connectors/tracker/edit?for=grant");
    await button("Run the test").click();
    await sees("Calls use this login at once");
    await page.goto("/connectors/tracker");
    await sees("has expired or was revoked. Use “Log in”");
    await ui.context.clearCookies({ domain: "127.0.0.1" });
    await button("Log in").click();
    await button("Continue", ui.dialog).click();
    await logIn(await openLoginPage(), "other-robot");
    await sees("tracker is logged in", ui.dialog);
    await button("Done").click();
    await sees(/^connected$/);

    await world.admin("disable", { connector: "tracker", reason: "incident" });
    const received = tracker.requests.length;
    await link("Grant tools").click();
    await button("Run the test").click();
    await sees("tracker is held, so nothing is sent to its server. Use “Restore” on the Holds page");
    expect(tracker.requests).toHaveLength(received);
  });

  test("a client secret is sent only once confirmed, and only the administrator who began a login ends it", async () => {
    const { world, url, issuer, ui, openLoginPage, logIn } = await behindOAuth();
    const { page, context, button, field, sees } = ui;
    world.secret("client", SECRET);
    await field("Client secret").selectOption("file client");
    await field("Issuer").fill(issuer.url);
    await field("Client id").fill("toolgrant");
    await field("Scopes (optional)").fill("mcp openid");
    await sees(`Give that client the redirect URI ${url}/connected`);
    await button("Continue").click();
    await button("Run the test").click();
    await page.getByLabel("I trust").check();
    expect(issuer.requests).toEqual([]);
    await button("Send it and test").click();
    await sees("mcp openid offline_access");

    // Another administrator has all that this browser keeps, but for its session.
    const storageState = { ...(await context.storageState()), cookies: [] };
    const omar = await context.browser().newContext({ baseURL: url, storageState });
    const { token: key } = await world.admin("key_create", { subject: "omar", admin: true });
    await omar.request.post("/auth/key", { data: { key }, headers: { "toolgrant-console": url } });
    const tab = await omar.newPage();
    await tab.goto(await ui.link("Open the login page").getAttribute("href"));
    await logIn(tab, "robot");
    await sees("by somebody else", tab.getByRole("alert"));
    expect(tab.url()).toBe(`${url}/connected`);
    expect(tokenRequests(issuer)).toBe(0);

    await logIn(await openLoginPage(), "robot");
    await sees("The connection works.");
    const { acts } = await world.admin("history");
    expect(acts.filter(({ action }) => action === "login")).toMatchObject([{ by: "maya" }]);

    await tab.goto("/connected?code=made-up&state=made-up");
    await sees("begun in another browser", tab.getByRole("alert"));
  });
});
