import { grant } from "../support/manifests.ts";
import { createWorld, governing } from "../support/world.ts";
import { openBrowser } from "./browser.ts";
import { adminKey } from "./scene.ts";

/**
 * The playground, with a server for each set of tools, `s0` and on. All are granted to the group payments, and the
 * administrator who is signed in belongs to it. `spec` goes into each Grant.
 */
export async function openPlayground(servers, { spec = {}, accept = ["text"], ...options } = {}) {
  const world = await createWorld();
  const upstreams = [];
  for (const [index, tools] of servers.entries()) {
    const [name, upstream] = [`s${index}`, await world.upstream({ tools })];
    const [connector, review] = governing(upstream, { name });
    for (const tool of Object.values(review.spec.tools)) tool.accept = accept;
    world.put(connector, review, grant(name, { review: name, tools: Object.keys(tools), ...spec }));
    upstreams.push(upstream);
  }
  await world.apply();
  const server = await world.start("serve", "--dir", world.dir);
  const ui = await openBrowser(server, options);
  const key = await adminKey(world);
  await ui.signIn(key, "/playground");
  const { page, button } = ui;
  return {
    ...ui,
    world,
    server,
    key,
    upstreams,
    result: page.getByRole("region", { name: "Result" }),
    preview: () => page.locator(".sent pre").textContent(),
    async choose(tool) {
      await page.evaluate((name) => history.pushState(null, "", `/playground?tool=${name}`), tool);
      await page.getByRole("heading", { name: tool, exact: true }).waitFor();
    },
    /** Presses Call, and returns the request's body once the outcome is on the screen. */
    async call(press = () => button("Call").click()) {
      const [response] = await Promise.all([page.waitForResponse("**/playground/call"), press()]);
      await page.getByRole("region", { name: "Result" }).waitFor();
      await page.locator("[aria-busy=true]").waitFor({ state: "detached" });
      return response.request().postData();
    },
  };
}
