import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { writeFiles } from "../../support/files.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { toolgrant } from "../../support/in-process.ts";
import { TRACKER_TOOLS } from "../../support/manifests.ts";
import { startUpstream } from "../../support/upstream.ts";

const REACH_LOOPBACK = { TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32", TOOLGRANT_ALLOW_HTTP: "true" };

/** A config directory, and the real CLI running in it. A command is its words, or a list of them. */
export function workspace(files = {}, env = {}) {
  const dir = temporaryFolder(files);
  const home = temporaryFolder();
  const run = (command, ...more) =>
    toolgrant([...command.split(" "), ...more], {
      cwd: dir,
      env: { TOOLGRANT_HOME: home, ...REACH_LOOPBACK, ...env },
    });
  const read = (file) => readFileSync(join(dir, file), "utf8");
  const contents = () =>
    Object.fromEntries(
      readdirSync(dir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
        .map((file) => [file, read(file)]),
    );
  return {
    dir,
    run,
    read,
    contents,
    write: (more) => writeFiles(dir, more),
    spec: (file) => parse(read(file)).spec,
    async succeeds(command, ...more) {
      const result = await run(command, ...more);
      expect(result.code, result.stderr + result.stdout).toBe(0);
      return result;
    },
    /** The command must fail and leave every file as it was. Gives its stderr. */
    async refuses(command, ...more) {
      const before = contents();
      const { code, stderr } = await run(command, ...more);
      expect(code, stderr).toBe(1);
      expect(contents()).toEqual(before);
      return stderr;
    },
  };
}

export async function trackerServer(options = {}) {
  const server = await startUpstream({ tools: structuredClone(TRACKER_TOOLS), ...options });
  onTestFinished(() => server.close());
  return server;
}

/** The path of a saved `tools/list` result, from definitions by name or from a list of tools. */
export function savedCatalog(tools) {
  const list = Array.isArray(tools)
    ? tools
    : Object.entries(tools).map(([name, tool]) => ({ name, ...tool }));
  return join(temporaryFolder({ "tools.json": JSON.stringify({ tools: list }) }), "tools.json");
}
