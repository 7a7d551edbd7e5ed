// `npm run test:install` installs the package as users do. It needs the npm registry, so `npm test` leaves it out.
import { execFile } from "node:child_process";
import { chmodSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { runBuilt } from "../support/cli.ts";
import { connectClient } from "../support/clients.ts";
import { startDaemon } from "../support/daemon.ts";
import { temporaryFolder } from "../support/folders.ts";
import { TRACKER_TOOLS } from "../support/manifests.ts";
import { findProgram, has } from "../support/programs.ts";
import { startUpstream } from "../support/upstream.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const NOBODY = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
const NODES = [process.execPath, ...(has("node22") ? [findProgram("node22")] : [])];
const run = promisify(execFile);

const SOURCES = {
  async "a tarball"(folder) {
    await run("npm", ["pack", "--pack-destination", folder], { cwd: ROOT });
    return join(folder, readdirSync(folder)[0]);
  },
  "a git URL": () => `git+file://${ROOT}`,
};

function sharedFolder(mode) {
  const folder = temporaryFolder();
  chmodSync(folder, mode);
  return folder;
}

async function doMainJob(project, node) {
  const tracker = await startUpstream({ tools: TRACKER_TOOLS, headers: { authorization: "Bearer s3cret" } });
  onTestFinished(() => tracker.close());
  const home = sharedFolder(0o777);
  const env = {
    HOME: home,
    TOOLGRANT_SECRET_TRACKER: "s3cret",
    TOOLGRANT_ALLOW_HTTP: "true",
    TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32",
  };
  const options = {
    ...NOBODY,
    node,
    bin: realpathSync(join(project, "node_modules/.bin/toolgrant")),
    cwd: home,
    env,
  };
  async function json(command) {
    const result = await runBuilt([...command.split(" "), "--json"], options);
    expect(result.code, `${command}: ${result.stderr}`).toBe(0);
    return result.json;
  }

  await json("init");
  await json(`connect tracker --url ${tracker.url} --secret-env TRACKER --enable --yes`);
  await json("review tracker --read get_issue --yes");
  await json("grant reads --review tracker --tools get_issue --groups payments");
  await json("apply --yes");
  const server = await startDaemon(["serve", "--dir", "."], options);
  onTestFinished(() => server.stop("SIGKILL"));
  const { token } = await json("key create --subject ana --groups payments --admin");
  const agent = await connectClient({ url: `${server.url}/mcp`, token });
  await agent.call("tracker__get_issue", { key: "PAY-1" });
  await agent.close();

  expect((await json("calls list")).calls).toMatchObject([{ outcome: "completed" }]);
  expect((await json("catalog")).templates).toHaveLength(6);
  expect(await json("doctor")).toMatchObject({ healthy: true });
  const [, script] = /src="(\/assets\/[^"]+)"/.exec(await (await fetch(server.url)).text());
  expect((await fetch(server.url + script)).headers.get("content-type")).toContain("javascript");

  const program = `import { createClient } from "toolgrant";
    import "toolgrant/rounds";
    import.meta.resolve("toolgrant/schemas/manifest.json");
    console.log((await createClient({ url: "${server.url}", token: "${token}" }).whoami()).subject);`;
  const { stdout } = await run(node, ["--input-type=module", "-e", program], { ...NOBODY, cwd: project });
  expect(stdout).toBe("ana\n");
  expect(await server.stop()).toBe(0);
}

test.each(Object.keys(SOURCES))(
  "installed from %s, it does the main job for a user who is not root",
  async (name) => {
    const project = sharedFolder(0o755);
    await run("npm", [
      "install",
      "--prefix",
      project,
      "--engine-strict",
      await SOURCES[name](temporaryFolder()),
    ]);

    for (const node of NODES) await doMainJob(project, node);
  },
);
