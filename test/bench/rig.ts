// A private PostgreSQL with fsync on, and the processes around it.
import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { runBuilt } from "../support/cli.ts";
import { startDaemon } from "../support/daemon.ts";
import { writeFiles } from "../support/files.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { createLoad } from "./load.ts";
import { cpuOf, parentOf } from "./usage.ts";

async function connect(kept, url) {
  const client = kept(new pg.Client(url), (connected) => connected.end());
  await client.connect();
  return async (text, values) => (await client.query(text, values)).rows;
}

/** An empty database, and what works on it. */
async function createInstallation(rig, serverUrl) {
  const name = `bench_${randomBytes(4).toString("hex")}`;
  await rig.sql(`create database ${name}`);
  const env = {
    TOOLGRANT_DATABASE_URL: new URL(name, serverUrl).href,
    TOOLGRANT_KEY_FILE: join(rig.folder(), "key"),
    TOOLGRANT_SECRET_TRACKER: randomBytes(20).toString("hex"),
    TOOLGRANT_ALLOW_HTTP: "true",
    TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32",
  };
  writeFileSync(env.TOOLGRANT_KEY_FILE, randomBytes(32).toString("base64"), { mode: 0o600 });
  const sql = await connect(rig.kept, env.TOOLGRANT_DATABASE_URL);

  async function run(command, cwd = undefined) {
    const result = await runBuilt([...command.split(" "), "--json"], { cwd, env });
    if (result.code !== 0) throw new Error(result.stderr);
    return result.json;
  }
  const startWith = async (more, ...args) =>
    rig.kept(await startDaemon(args, { env: { ...env, ...more } }), ({ stop }) => stop());
  return {
    env,
    sql,
    run,
    apply: (files) => run("apply --yes", rig.folder(files)),
    key: async (subject, flags = "--groups payments") =>
      (await run(`key create --subject ${subject} ${flags}`)).token,
    start: (...args) => startWith({}, ...args),
    startWith,
    completed: async () =>
      (await sql("select count(*)::int as calls from events where outcome = 'completed'"))[0].calls,
  };
}

/** Runs `measure` on a new server, and removes everything afterwards. */
export async function withRig(measure) {
  const root = mkdtempSync(join(tmpdir(), "toolgrant-bench-"));
  const cleanUps = [() => rmSync(root, { recursive: true, force: true })];
  const kept = (thing, end) => {
    cleanUps.push(() => end(thing));
    return thing;
  };
  /** Gives its first message. */
  const startScript = async (name, ...args) => {
    const child = kept(fork(new URL(name, import.meta.url), args), (started) => started.kill());
    return { child, said: (await once(child, "message"))[0] };
  };

  try {
    const postgres = kept(await startPostgres({ fsync: true }), ({ stop }) => stop());
    const sql = await connect(kept, postgres.url);
    const rig = {
      kept,
      sql,
      folder(files = {}) {
        const folder = mkdtempSync(join(root, "folder-"));
        writeFiles(folder, files);
        return folder;
      },
      install: () => createInstallation(rig, postgres.url),
      async serve(script, ...args) {
        const { child, said } = await startScript(script, ...args);
        return { child, url: said };
      },
      /** Milliseconds that `yaml` alone takes for so many manifests. */
      parseTime: async (amount) => (await startScript("parse.ts", amount)).said,
      /** The server has seen none of its tokens yet. */
      coldLoad: ({ url }, path, tokens) => kept(createLoad(url, path, tokens), ({ close }) => close()),
      async load(server, path, ...tokens) {
        const load = rig.coldLoad(server, path, tokens);
        await load.initialize();
        return load;
      },
      /** Microseconds so far, of all the server's processes. */
      async postgresCpu() {
        const [{ own, all }] = await sql(
          "select pg_backend_pid() as own, array_agg(pid) as all from pg_stat_activity",
        );
        return [parentOf(own), ...all].reduce((sum, pid) => sum + cpuOf(pid), 0);
      },
    };
    return await measure(rig);
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
