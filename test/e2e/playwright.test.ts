import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { refusalCode } from "../support/clients.ts";
import { grant } from "../support/manifests.ts";
import { startPlaywrightMcp } from "../support/playwright-mcp.ts";
import { has } from "../support/programs.ts";
import { checkout, RUN } from "../support/runs.ts";
import { createWorld, eventually } from "../support/world.ts";

/** `/NAME` greets NAME, says whose cookie came with it, and keeps a stream open for as long as it is shown. */
async function startSite() {
  const site = { connections: 0, shown: new Set() };
  const server = createServer(({ url, headers }, response) => {
    const [, name, stream] = /^\/(\w*)(\/open)?/.exec(url);
    if (stream) {
      site.shown.add(name);
      response.on("close", () => site.shown.delete(name));
      return response.writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n");
    }
    response.writeHead(200, { "content-type": "text/html", "set-cookie": `visitor=${name}` });
    response.end(`<link rel="icon" href="data:,"><h1>Hello ${name}</h1><p>Cookie: ${headers.cookie ?? "none"}</p>
      <script>new EventSource("/${name}/open")</script>`);
  }).on("connection", () => site.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(site, { origin: `http://127.0.0.1:${server.address().port}` });
}

test.runIf(has("chromium"))(
  "each run reads a page in a browser of its own, which reaches no other origin and closes with the run",
  async () => {
    const [url, site, elsewhere] = await Promise.all([startPlaywrightMcp(), startSite(), startSite()]);
    const world = await createWorld();
    await world.json("connect", "browser", "--template", "playwright", "--url", url, "--enable");
    await world.json("review", "browser", "--read", "browser_snapshot", "--write", "browser_navigate");
    const navigate = { name: "browser_navigate", arguments: { url: { url: { origins: [site.origin] } } } };
    const tools = [navigate, "browser_snapshot"];
    await world.apply(
      checkout(),
      grant("browses", { review: "browser", tools, to: { project: "checkout" } }),
    );
    const broker = await world.start("broker");
    const startRun = async () => world.agent(broker, { key: await world.admin("run_start", RUN) });
    const [first, second] = [await startRun(), await startRun()];
    const open = (run, address) =>
      run.call("browser__browser_navigate", { url: address }, { timeout: 120_000 });
    const read = async (run) => (await run.call("browser__browser_snapshot")).content[0].text;

    expect((await open(first, `${site.origin}/ana`)).isError).toBeFalsy();
    expect((await open(second, `${site.origin}/ben`)).isError).toBeFalsy();
    expect(await read(first)).toMatch(/heading "Hello ana".*Cookie: none/s);
    expect(await read(second)).toMatch(/heading "Hello ben".*Cookie: none/s);
    await open(first, `${site.origin}/again`);
    expect(await read(first)).toContain("Cookie: visitor=ana");

    expect(refusalCode(await open(first, `${elsewhere.origin}/ana`))).toBe("argument_not_allowed");
    const saving = await first.call("browser__browser_snapshot", { filename: "page.md" });
    expect(refusalCode(saving)).toBe("argument_not_allowed");
    expect(elsewhere.connections).toBe(0);

    await eventually(() => [...site.shown].sort()).toEqual(["again", "ben"]);
    await world.admin("run_finish", { id: first.key.id });
    await eventually(() => [...site.shown]).toEqual(["ben"]);
    expect(await read(second)).toContain("Hello ben");
  },
  180_000,
);
