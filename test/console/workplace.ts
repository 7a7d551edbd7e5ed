// A company whose people sign in with OIDC, and link their own accounts: at `wiki` by a login, and at `builds` by a token.

import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { protect, signIn } from "../support/oauth.ts";
import { startCompany } from "../support/sign-in.ts";
import { governing } from "../support/world.ts";
import { openBrowser } from "./browser.ts";

const PAYMENTS = { groups: ["corp:payments"] };

/** Lets sam and sue ask fay for `create_issue`. */
export const refunds = (longest = "8h") =>
  grant("refunds", {
    tools: ["create_issue"],
    arguments: { key: { glob: ["SUP-*"] } },
    to: { groups: ["corp:support"] },
    onRequest: { by: ["corp:finance"], for: longest },
  });

/** ana and bo have the tools, lee approves `create_issue`, and root is an administrator. */
export async function createWorkplace({ env = {}, brokers = 0 } = {}) {
  const people = {
    ana: { groups: ["payments"] },
    bo: { groups: ["payments"] },
    lee: { groups: ["leads"] },
    sam: { groups: ["support"] },
    sue: { groups: ["support"] },
    fay: { groups: ["finance"] },
    root: { groups: ["platform"] },
  };
  const company = await startCompany({ people, brokers, world: { env } });
  const { world, url, corp } = company;
  const [wiki, builds, provider] = await Promise.all([world.upstream(), world.upstream(), startIssuer()]);
  const gate = protect(wiki, provider);
  const byToken = { type: "bearer", per: "caller", secret: { file: "builds" } };
  world.secret("builds", "only-for-discovery");
  await world.apply(
    ...governing(wiki, { name: "wiki", connector: { auth: { type: "oauth2", per: "caller" } } }),
    ...governing(builds, {
      name: "builds",
      connector: { auth: byToken, callerToken: { header: "X-Caller" } },
    }),
    grant("wiki", { review: "wiki", to: PAYMENTS }),
    grant("builds", { review: "builds", to: PAYMENTS, arguments: { key: { glob: ["PAY-*"] } } }),
    grant("files", { tools: ["create_issue"], to: PAYMENTS, approval: { by: ["corp:leads"] } }),
  );
  await signIn(world, provider, "discovery", "wiki");

  /** A browser with no session. `signIn` starts from the console's sign-in page. */
  async function browser(options = {}) {
    const ui = await openBrowser({ url }, { also: [corp.url, provider.url], ...options });
    /** Both providers are on one host, and would take each other's session for their own. */
    async function answer(button, name = "", page = ui.page) {
      await page.getByLabel("Name").fill(name);
      await page.getByRole("button", { name: button, exact: true }).click();
      await page.waitForURL(({ origin }) => origin === url);
      await ui.context.clearCookies({ name: /^_session/ });
    }
    return {
      ...ui,
      card: (name) => ui.page.getByRole("region", { name, exact: true }),
      logIn: (name, page = undefined) => answer("Sign in", name, page),
      cancelLogin: () => answer("Cancel"),
      async signIn(person) {
        await ui.button("Continue with corp").click();
        await answer("Sign in", person);
        await ui.page.getByRole("main").getByRole("heading", { level: 1 }).waitFor();
        await ui.page.locator("aside").waitFor();
      },
    };
  }

  async function signedIn(person, path = "/", options = {}) {
    const ui = await browser(options);
    await ui.page.goto(path);
    await ui.signIn(person);
    return ui;
  }

  /** A call at /mcp with a client's token, through the front door or at one broker. */
  async function call({ token }, name, args = { key: "PAY-1" }, at = { url }) {
    const response = await fetch(`${at.url}/mcp`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: args },
      }),
    });
    if (!response.ok) return { code: `http_${response.status}` };
    const { _meta } = (await response.json()).result;
    return { code: "ok", ..._meta["toolgrant/error"], id: _meta["toolgrant/receipt"]?.invocationId };
  }

  return { ...company, wiki, builds, provider, gate, browser, signedIn, call };
}

/** Grants payments 600 more tools, of the Connector `erp`. */
export async function grantManyTools({ world }) {
  const description = "Reads one kind of record, with all the fields that its type has. ".repeat(4);
  const names = Array.from({ length: 600 }, (_, index) => `read_record_of_a_long_kind_${index}`);
  const erp = await world.upstream({
    tools: Object.fromEntries(names.map((name) => [name, { description }])),
  });
  await world.apply(
    ...governing(erp, { name: "erp", connector: { limits: { tools: 1_000 } } }),
    grant("erp", { review: "erp", tools: names, to: PAYMENTS }),
  );
}
