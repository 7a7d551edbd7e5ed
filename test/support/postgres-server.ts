import { execFile, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { buildOffsetClock } from "./offset-clock.ts";
import { reservePort } from "./ports.ts";

/** The password of `test_broker` and `test_controller`. */
export const ROLE_PASSWORD = "not-a-secret";

/** A flag for Node. Optimising PGlite's WebAssembly takes more CPU than a test's few queries win back. */
export const QUICK_WASM = "--liftoff-only";

const DEBIAN = "/usr/lib/postgresql";

/** The folder of the installed server binaries, if there is one. */
export function findPostgres() {
  const hasServer = (dir) => dir && ["initdb", "postgres"].every((name) => existsSync(join(dir, name)));
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return (
    (process.env.PATH ?? "").split(delimiter).find(hasServer) ??
    versions.map((version) => join(DEBIAN, version, "bin")).find(hasServer) ??
    [spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim()].find(hasServer)
  );
}

/** A client program, such as pg_dump, of the server's own version if that has one. */
export function postgresProgram(name) {
  const beside = join(dirname(realpathSync(join(findPostgres(), "initdb"))), name);
  return existsSync(beside) ? beside : name;
}

/** Runs SQL on a connection of its own, and returns the rows. */
export async function runSql(url, sql) {
  // If the server stops meanwhile, the query fails. Without a listener, the whole process would fail too.
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/** The options of `spawn` for a server that refuses to run as root, as PostgreSQL does. */
export function serverAccount() {
  if (process.getuid() !== 0) return {};
  const id = (flag, user) => Number(spawnSync("id", [flag, user], { encoding: "utf8" }).stdout);
  const user = id("-u", "postgres") ? "postgres" : "nobody";
  return { uid: id("-u", user), gid: id("-g", user) };
}

/** Resolves once the server accepts connections, to a function that stops it with a signal. */
async function launch(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const abandon = () => child.kill("SIGQUIT");
  process.once("exit", abandon);
  const exited = once(child, "exit").finally(() => process.off("exit", abandon));
  await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", function read(chunk) {
      log += chunk;
      if (log.includes("ready to accept connections")) resolve(child.stderr.off("data", read).resume());
    });
    exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
  });
  return async (signal) => {
    child.kill(signal);
    await exited;
  };
}

/**
 * A private server on loopback. `halt()` shuts it down and keeps its data, `halt("SIGQUIT")` crashes it,
 * `restart()` brings it back on the same port, and `stop()` removes it. With `fakeClock`, `setClock(seconds)` puts
 * its wall clock that far ahead of the real one, at once.
 */
export async function startPostgres({
  fsync = false,
  auth = "scram-sha-256",
  bin = findPostgres(),
  fakeClock = false,
} = {}) {
  if (!bin) throw new Error("PostgreSQL's initdb and postgres are not installed.");
  const account = serverAccount();
  const dir = mkdtempSync(join(tmpdir(), "toolgrant-postgres-"));
  const options = { ...account, cwd: dir, env: { LC_ALL: "C" } };
  const password = randomBytes(12).toString("hex");
  const { port, release } = await reservePort();
  let end;
  let clock;

  const halt = async (signal = "SIGINT") => end?.(signal);
  const restart = async () => {
    await halt();
    // A zone with a half-hour offset shows up code that assumes the server is in UTC.
    const settings = {
      listen_addresses: "127.0.0.1",
      port,
      unix_socket_directories: "",
      fsync,
      timezone: "Asia/Kolkata",
    };
    const args = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);
    const env = { ...options.env, ...clock?.env };
    end = await launch(join(bin, "postgres"), ["-D", "data", ...args], { ...options, env });
  };
  const stop = async () => {
    await halt("SIGQUIT");
    release();
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  };

  try {
    writeFileSync(join(dir, "password"), password);
    if (fakeClock) clock = await buildOffsetClock(dir);
    if (account.uid)
      for (const name of [".", "password"]) chownSync(join(dir, name), account.uid, account.gid);
    const init = `-D data -U postgres --pwfile=password -A ${auth} -E UTF8 --no-sync`;
    await promisify(execFile)(join(bin, "initdb"), init.split(" "), options);
    await restart();
  } catch (error) {
    await stop();
    throw error;
  }
  const url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
  return { url, port, halt, restart, stop, setClock: clock?.setClock };
}
