import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { chromiumOptions } from "../support/chromium.ts";

/**
 * A browser of its own. The test fails if a page throws, breaks the content security policy, opens an
 * alert, or asks anything of an origin other than the server's and those in `also`.
 */
export async function openBrowser(server, { also = [], ...options } = {}) {
  const browser = await chromium.launch(chromiumOptions());
  onTestFinished(() => browser.close());
  const context = await browser.newContext({
    baseURL: server.url,
    viewport: { width: 1280, height: 800 },
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const troubles = [];
  context.on("request", (request) => {
    if (![server.url, ...also].includes(new URL(request.url()).origin))
      troubles.push(`Asked for ${request.url()}`);
  });
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("dialog", (dialog) => troubles.push(`An alert: ${dialog.message()}`) && dialog.dismiss());
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      troubles.push(message.text());
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(await page.locator("body").ariaSnapshot());
    await context.close();
    expect(troubles).toEqual([]);
  });

  const role =
    (kind) =>
    (name, within = page) =>
      within.getByRole(kind, { name, exact: true });
  const [button, link] = [role("button"), role("link")];
  return {
    page,
    context,
    troubles,
    button,
    link,
    dialog: page.getByRole("dialog"),
    field: (label, within = page) => within.getByLabel(label, { exact: true }),
    row: (text) => page.getByRole("row").filter({ hasText: text }),
    sees: (text, within = page) => within.getByText(text).first().waitFor(),
    /** By the navigation, with no page load. */
    open: (name) => page.getByRole("navigation", { name: "Console" }).getByRole("link", { name }).click(),
    async signIn({ token }, path = "/") {
      await page.goto(path);
      await page.getByLabel("API key").fill(token);
      await page.keyboard.press("Enter");
      await page.getByRole("complementary").waitFor();
    },
  };
}

/** Registers the console at the Issuer corp. Returns a function that opens a browser, and signs a person in there. */
export function peopleAt(issuer, server) {
  issuer.addClient({
    client_id: "console",
    token_endpoint_auth_method: "none",
    redirect_uris: [`${server.url}/signed-in`],
  });
  return async (person, path, options = {}) => {
    const ui = await openBrowser(server, { also: [issuer.url], ...options });
    await ui.page.goto(path);
    await ui.button("Continue with corp").click();
    await ui.field("Name").fill(person);
    await ui.button("Sign in").click();
    await ui.sees(`corp:${person}`, ui.page.getByRole("complementary"));
    return ui;
  };
}

/** Makes the page ask again for all that it shows, as it does when its person comes back from another tab. */
export const returnToTab = (page) =>
  page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
