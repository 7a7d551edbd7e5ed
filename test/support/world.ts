// One installation for one test: a database, a config directory, and the commands and servers that it runs.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { openClient } from "../../src/cli/client.ts";
import { readSettings } from "../../src/io/settings.ts";
import { resultOf, spawnToolgrant } from "./cli.ts";
import { connectClient } from "./clients.ts";
import { startDaemon } from "./daemon.ts";
import { writeFiles } from "./files.ts";
import { temporaryFolder } from "./folders.ts";
import { startInProcess } from "./in-process.ts";
import { connector, grant, review, reviewed, TRACKER_TOOLS, toFiles } from "./manifests.ts";
import { databaseEnvironment, urlWithRole } from "./postgres.ts";
import { startUpstream } from "./upstream.ts";

/** `expect.poll`, with a timeout that is long enough for a busy machine. */
export const eventually = (read) => expect.poll(read, { timeout: 45_000, interval: 20 });

/** The Connector and the Review of a test server, with its tools as they are now. */
export function governing(
  upstream,
  { name = "tracker", connector: spec = {}, review: reviewSpec = {} } = {},
) {
  const definitions = Object.fromEntries(
    Object.entries(upstream.tools).map(([tool, { run: _run, ...rest }]) => [
      tool,
      { inputSchema: { type: "object" }, ...rest },
    ]),
  );
  const { url, transport } = upstream;
  return [
    connector(name, { url, ...(transport && { transport }), ...spec }),
    review(name, { url, tools: reviewed(definitions), ...reviewSpec }),
  ];
}

/**
 * Commands and servers run in the test's process. With `spawn` each is a process of the built package, for tests of
 * signals and crashes, and of secrets in output: only a real process shows what a library prints.
 * With `migrated: false` the database has no schema yet.
 */
export async function createWorld({
  store = undefined,
  migrated = true,
  spawn = false,
  env: extra = {},
  database = undefined,
} = {}) {
  const dir = temporaryFolder();
  const secrets = temporaryFolder();
  const env = {
    ...(database ?? (await databaseEnvironment(store, { migrated }))),
    TOOLGRANT_SECRETS_DIR: secrets,
    TOOLGRANT_ALLOW_NETWORKS: "127.0.0.1/32",
    TOOLGRANT_ALLOW_HTTP: "true",
    ...extra,
  };
  let client;
  const granted = {};
  const launch = spawn ? spawnToolgrant : startInProcess;
  // A server that is told to stop waits for its calls. This runs after the test's upstreams have closed, which ends those.
  const stopping = [];
  onTestFinished(async () => void (await Promise.all(stopping)));

  const world = {
    dir,
    env,
    launch,
    write: (files) => writeFiles(dir, files),
    /** Writes each manifest to its own file, such as `grants/reads.yaml`. */
    put: (...manifests) => writeFiles(dir, toFiles(...manifests)),
    secret: (name, value) => writeFileSync(join(secrets, name), `${value}\n`, { mode: 0o600 }),

    /** A command, in the config directory. */
    run: (...args) => resultOf(launch(args, { cwd: dir, env })),
    /** The same with `--json`, which must succeed. */
    async json(...args) {
      const result = await world.run(...args, "--json");
      expect(result.code, result.stderr).toBe(0);
      return result.json;
    },
    apply(...manifests) {
      world.put(...manifests);
      return world.json("apply", "--yes");
    },

    /** The CLI's client, for invoking operations directly. It shares an embedded database. */
    client() {
      if (client === undefined) {
        client = openClient(readSettings(env), { share: true });
        onTestFinished(async () => (await client).close());
      }
      return client;
    },
    admin: async (operation, input = {}) => (await world.client()).call(operation, input),
    sql: async (sql, parameters) => (await world.client()).local.control.db.query(sql, parameters),
    /** Oldest first. */
    receipts: async (filter = {}) =>
      (await world.admin("calls_list", { limit: 10_000, ...filter })).calls.reverse(),

    /** By default it has the tracker's tools. `tools` are merged into those, tool by tool. */
    async upstream({ tools = {}, ...options } = {}) {
      const merged = structuredClone(TRACKER_TOOLS);
      for (const [name, tool] of Object.entries(tools)) merged[name] = { ...merged[name], ...tool };
      const upstream = await startUpstream({ tools: merged, ...options });
      onTestFinished(() => upstream.close());
      return upstream;
    },

    /** The settings of a broker or a controller, with the limited role that it has in production. */
    async envOf(role) {
      const url = env.TOOLGRANT_DATABASE_URL;
      if (url === undefined || database !== undefined) return env;
      const isClone = migrated && extra.TOOLGRANT_DATABASE_URL === undefined;
      granted[role] ??= isClone
        ? urlWithRole(url, role)
        : world.client().then(({ local }) => urlWithRole(url, role, local.control.db));
      return { ...env, TOOLGRANT_DATABASE_URL: await granted[role] };
    },

    /** `serve`, `controller` or `broker`, once it is ready. */
    async start(...args) {
      const limited = await world.envOf(args[0] === "broker" ? "broker" : "controller");
      const starting = startDaemon(args, { launch, cwd: dir, env: limited });
      onTestFinished(async () => {
        const daemon = await starting.catch(() => undefined);
        if (spawn) await daemon?.stop("SIGKILL");
        else stopping.push(daemon?.stop());
      });
      return starting;
    },

    /** An official client with a new key; by default that of ana, in the group payments. */
    async agent(
      daemon,
      { subject = "ana", groups = ["payments"], path = "/mcp", key = undefined, ...options } = {},
    ) {
      const { id, token } = key ?? (await world.admin("key_create", { subject, groups }));
      const agent = await connectClient({ url: `${daemon.url}${path}`, token, ...options });
      onTestFinished(() => agent.close());
      return {
        ...agent,
        key: { id, token },
        names: async () => (await agent.list()).map(({ name }) => name),
      };
    },
  };
  return world;
}

/** The usual start: the tracker is reviewed, `get_issue` is granted to payments, and ana is connected. */
export async function governedTracker({
  upstream: options = {},
  grant: spec = {},
  world: place = {},
  ...specs
} = {}) {
  const world = await createWorld(place);
  const tracker = await world.upstream(options);
  const token = options.headers?.authorization?.replace("Bearer ", "");
  if (token) world.secret("tracker", token);
  const auth = token && { auth: { type: "bearer", secret: { file: "tracker" } } };
  await world.apply(
    ...governing(tracker, { ...specs, connector: { ...auth, ...specs.connector } }),
    grant("reads", spec),
  );
  const broker = await world.start("broker");
  return { world, tracker, broker, agent: await world.agent(broker) };
}
