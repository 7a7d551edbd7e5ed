// One installation on a private PostgreSQL with fsync on, and the processes around it.
import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { toolgrant } from "../support/cli.ts";
import { startDaemon } from "../support/daemon.ts";
import { createRepository } from "../support/git.ts";
import { connector, grant, review, toFiles } from "../support/manifests.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { connectLoad } from "./load.ts";

export const readsOf = (prefix) => grant("reads", { arguments: { key: { glob: [`${prefix}-*`] } } });

/** Runs `measure` on a new installation, and removes that afterwards. */
export async function withRig(measure) {
  const folder = mkdtempSync(join(tmpdir(), "toolgrant-bench-"));
  const cleanUps = [() => rmSync(folder, { recursive: true, force: true })];
  const kept = (thing, end) => {
    cleanUps.push(() => end(thing));
    return thing;
  };
  const startScript = async (name, ...args) => {
    const child = kept(fork(new URL(name, import.meta.url), args), (started) => started.kill());
    return (await once(child, "message"))[0];
  };

  try {
    const postgres = kept(await startPostgres({ fsync: true }), ({ stop }) => stop());
    const db = kept(new pg.Client(postgres.url), (client) => client.end());
    await db.connect();
    writeFileSync(join(folder, "key"), randomBytes(32).toString("base64"), { mode: 0o600 });
    const env = {
      TOOLGRANT_DATABASE_URL: postgres.url,
      TOOLGRANT_KEY_FILE: join(folder, "key"),
      TOOLGRANT_SECRET_TRACKER: randomBytes(20).toString("hex"),
      TOOLGRANT_ALLOW_HTTP: "true",
      TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32",
    };
    const upstream = await startScript("upstream.ts");
    const url = `${upstream}/mcp`;
    const auth = { type: "bearer", secret: { env: "TRACKER" } };
    const repository = createRepository(folder);
    repository.commit(
      toFiles(connector("tracker", { url, auth }), review("tracker", { url }), readsOf("PAY")),
    );

    const run = async (command) => {
      const result = await toolgrant([...command.split(" "), "--json"], { cwd: repository.dir, env });
      if (result.code !== 0) throw new Error(result.stderr);
      return result.json;
    };
    await run("apply --yes");
    const { token } = await run("key create --subject ana --groups payments");
    return await measure({
      upstream,
      repository,
      startScript,
      sql: async (text) => (await db.query(text)).rows,
      start: async (...args) => kept(await startDaemon(args, { env }), ({ stop }) => stop()),
      load: async (origin, path) => kept(await connectLoad(origin, path, token), ({ close }) => close()),
    });
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
