import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { has } from "../support/programs.ts";
import { createWorld, governing } from "../support/world.ts";
import { openBrowser, peopleAt } from "./browser.ts";
import { adminKey } from "./scene.ts";

describe.runIf(has("chromium"))("in Chromium", { timeout: 180_000 }, () => {
  test("people sign in at their Issuer, and their groups decide what they see", async () => {
    const people = { maya: { groups: ["platform"] }, ana: { groups: ["payments"] } };
    const issuer = await startIssuer({ people });
    const world = await createWorld({ env: { TOOLGRANT_ADMIN_GROUPS: "corp:platform" } });
    await world.apply(
      ...governing(await world.upstream()),
      issuer.manifest({ clientId: "console" }),
      grant("reads", { to: { groups: ["corp:payments"] } }),
    );
    const server = await world.start("controller", "--dir", world.dir);
    const signedIn = peopleAt(issuer, server);

    const ana = await signedIn("ana", "/calls");
    await ana.sees("Only an administrator can see this page.");
    await ana.open("Playground");
    await ana.link("get_issue").click();
    await ana.page.getByLabel("key").fill("PAY-1");
    await ana.button("Call").click();
    await ana.sees(/^completed$/);
    const headers = { "toolgrant-console": server.url };
    expect((await ana.context.request.get("/api/v1/calls", { headers })).status()).toBe(403);

    const maya = await signedIn("maya", "/calls?outcome=completed");
    await maya.sees("corp:ana", maya.row("tracker.get_issue"));
    expect(maya.page.url()).toBe(`${server.url}/calls?outcome=completed`);
    await maya.page.goto("/signed-in?code=made-up&state=made-up");
    await maya.sees("This sign-in has expired");

    await world.admin("revoke", { target: "issuer/corp", reason: "Its key leaked" });
    await maya.page.goto("/calls");
    await maya.button("Sign in with a key").waitFor();
  });

  test("a sign-in that fails says what happened, and whom to ask", async () => {
    const issuer = await startIssuer();
    const world = await createWorld();
    await world.apply(issuer.manifest({ clientId: "console" }));
    const server = await world.start("controller", "--dir", world.dir);
    // It has a secret, though the console needs a public client.
    issuer.addClient({
      client_id: "console",
      client_secret: "s3cret",
      redirect_uris: [`${server.url}/signed-in`],
    });
    const { page, button, link, field, sees } = await openBrowser(server, { also: [issuer.url] });
    const alert = () => page.getByRole("alert").textContent();
    async function begin() {
      const authorization = page.waitForRequest(`${issuer.url}/auth?*`);
      await button("Continue with corp").click();
      await field("Name").waitFor();
      return new URL((await authorization).url()).searchParams.get("state");
    }

    await page.goto("/runs");
    issuer.down = true;
    await button("Continue with corp").click();
    expect(await alert()).toMatch(/cannot use the identity provider just now.*HTTP 503/);
    issuer.down = false;

    for (const [error, words] of [
      ["access_denied", "If you did not cancel it, ask whoever manages the identity provider for access."],
      ["temporarily_unavailable", "Try again later."],
      ["invalid_scope", "check the Issuer's scopes"],
      ["a_code_of_its_own", "did not sign you in"],
    ]) {
      const answer = {
        error,
        error_description: "User is not assigned.",
        state: await begin(),
        iss: issuer.url,
      };
      await page.goto(`/signed-in?${new URLSearchParams(answer)}`);
      expect(await alert()).toContain(words);
      expect(await alert()).toContain(`${error}: User is not assigned`);
      expect(await alert()).not.toContain("PKCE");
      await link("Start again").click();
      await page.waitForURL("/runs");
    }

    const { id, token } = await adminKey(world);
    await world.admin("key_revoke", { id });
    await field("API key").fill(token);
    await button("Sign in with a key").click();
    await sees("That key is unknown, expired or revoked.");

    await begin();
    await field("Name").fill("ana");
    await button("Sign in").click();
    await sees("public client with PKCE");

    await page.route("**/api/v1/**", (route) => route.abort());
    await page.goto("/");
    expect(await alert()).toContain("No reply from the server. The server may be down, or restarting.");
    await page.unrouteAll();
    await button("Try again").click();
    await button("Continue with corp").waitFor();
  });

  test("a session serves only the console's own pages, and ends with signing out or with its key", async () => {
    const world = await createWorld();
    await world.apply(...governing(await world.upstream()), grant("reads"));
    const server = await world.start("serve", "--dir", world.dir);
    // Another port of the same host is the same site, so the browser gives it the cookie.
    const neighbour = createServer((_req, res) => res.setHeader("content-type", "text/html").end("Hello"));
    await once(neighbour.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void neighbour.close().closeAllConnections());
    const elsewhere = `http://127.0.0.1:${neighbour.address().port}`;
    const ui = await openBrowser(server, { also: [elsewhere] });
    const { page, context, button } = ui;

    const policy = (await page.goto("/")).headers()["content-security-policy"];
    for (const directive of ["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"])
      expect(policy).toContain(directive);
    expect(policy.replace("img-src 'self' data:", "")).not.toMatch(/unsafe|\*|https?:|data:/);
    await ui.field("API key").fill("tg_wrong");
    await button("Sign in with a key").click();
    await page.getByRole("alert").waitFor();

    const key = await adminKey(world);
    await ui.signIn(key);
    const [cookie, ...others] = await context.cookies();
    expect([cookie, others]).toMatchObject([{ httpOnly: true, sameSite: "Strict" }, []]);
    expect(JSON.stringify(await context.storageState())).not.toContain(key.token);

    const [url, body] = [`${server.url}/api/v1/holds`, '{ "target": "grant/reads", "reason": "Forged" }'];
    const other = await context.newPage();
    await other.goto(elsewhere);
    const answered = other.waitForResponse(url);
    await other.evaluate(
      async ([url, body]) => {
        const request = { method: "POST", credentials: "include", body };
        await fetch(url, { ...request, mode: "no-cors" }).catch(() => {});
        const headers = { "content-type": "application/json", "toolgrant-console": new URL(url).origin };
        await fetch(url, { ...request, headers }).catch(() => {});
      },
      [url, body],
    );
    expect((await answered).status()).toBe(403);
    await other.close();
    async function post(more) {
      const headers = {
        cookie: `${cookie.name}=${cookie.value}`,
        "content-type": "application/json",
        ...more,
      };
      return (await fetch(url, { method: "POST", headers, body })).status;
    }
    const own = { "toolgrant-console": server.url };
    expect(await post({})).toBe(403);
    expect(await post({ ...own, origin: elsewhere })).toBe(403);
    expect(await post({ ...own, "sec-fetch-site": "same-site" })).toBe(403);
    expect((await world.admin("holds_list")).holds).toEqual([]);
    expect(await post(own)).toBeLessThan(300);

    await button("Sign out").click();
    await button("Sign in with a key").waitFor();
    expect(await post(own)).toBe(401);

    await ui.signIn(key, "/keys");
    await button("Revoke").click();
    await ui.dialog.getByRole("checkbox").check();
    await button("Revoke for good").click();
    await button("Sign in with a key").waitFor();
  });
});
