// Describes the public interface of this checkout, as the facts of `interface-facts.ts`.
import { EventEmitter, once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { PassThrough, Readable, Writable } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Hono } from "hono";
import { startController } from "../../controllers/controller.ts";
import { idleProgram, listMetrics } from "../../scripts/reference-tables.ts";
import * as rounds from "../../src/agent/rounds/index.ts";
import { runProgram } from "../../src/cli/program.ts";
import { OPERATIONS } from "../../src/control/operations/list.ts";
import { SETTINGS } from "../../src/io/setting-list.ts";
import * as sdk from "../../src/sdk/index.ts";
import { commandFacts, schemaFacts } from "./interface-facts.ts";

const ROOT = new URL("../../", import.meta.url);
const ENTRY_POINTS = { ".": sdk, "./rounds": rounds };

const read = (path) => readFileSync(new URL(path, ROOT), "utf8");

function settingFacts() {
  return Object.entries(SETTINGS).flatMap(([name, [, fallback = ""]]) => {
    // A default that is described in words, and not given as a value, may be reworded.
    const value = /^`([^`]+)`$/.exec(fallback)?.[1];
    return [`TOOLGRANT_${name}: setting`, ...(value ? [`TOOLGRANT_${name}: default ${value}`] : [])];
  });
}

function operationFacts() {
  return OPERATIONS.flatMap(({ name, route, status = 200, who, input, output }) => [
    `${name}: route ${route}`,
    `${name}: status ${status}`,
    who === "admin" ? `${name}: requires an administrator` : `${name}: open to any caller`,
    ...schemaFacts(`${name} input`, input, "input"),
    ...schemaFacts(`${name} output`, output, "output"),
  ]);
}

function metricFacts() {
  return listMetrics().flatMap(({ name, type, labelNames = [] }) => [
    `${name}: ${type}`,
    ...labelNames.map((label) => `${name}: label ${label}`),
  ]);
}

function manifestFacts() {
  return readdirSync(new URL("schemas", ROOT)).flatMap((file) => {
    // manifest.json repeats the schema of each kind under `definitions`, so only its own fields are listed.
    const { allOf: _kinds, ...schema } = JSON.parse(read(`schemas/${file}`));
    return schemaFacts(file.replace(/\.json$/, ""), schema, "input");
  });
}

/** Types leave no trace at run time, so their names are read from the entry point's source. */
function exportedTypes(source) {
  const declared = [...source.matchAll(/^export (?:type|interface) (\w+)/gm)].map(([, name]) => name);
  const listed = [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, allTypes, list]) =>
    list.split(",").flatMap((item) => {
      const words = item.match(/\w+/g) ?? [];
      return allTypes || words[0] === "type" ? words.slice(-1) : [];
    }),
  );
  return [...declared, ...listed];
}

function exportFacts() {
  const { name: packageName, bin, exports } = JSON.parse(read("package.json"));
  const entryFacts = Object.entries(exports).flatMap(([entry, { types }]) => {
    const specifier = packageName + entry.slice(1);
    if (types === undefined) return `${specifier}: entry point`;
    if (!ENTRY_POINTS[entry]) throw new Error(`Add ${entry} to ENTRY_POINTS in test/formats/interface.ts.`);
    const source = read(types.replace("dist/", "").replace(/\.d\.ts$/, ".ts"));
    return [
      `${specifier}: entry point`,
      ...Object.keys(ENTRY_POINTS[entry]).map((name) => `${specifier}: exports ${name}`),
      ...exportedTypes(source).map((name) => `${specifier}: exports type ${name}`),
    ];
  });
  return [
    ...Object.keys(bin).map((name) => `${name}: executable`),
    ...entryFacts,
    ...Object.keys(sdk.createClient()).map((name) => `SDK client: method ${name}`),
  ];
}

/** Starts a command in this process, and waits for the JSON that it prints. `stop` waits for its end. */
async function startCommand(args, { env, cwd }) {
  const signals = new EventEmitter();
  const stdout = new PassThrough();
  let errors = "";
  const stderr = new Writable({
    write(chunk, _encoding, done) {
      errors += chunk;
      done();
    },
  });
  const host = { env, cwd, stdin: Readable.from([]), stdout, stderr, signals, ownsProcess: false };
  const ended = runProgram([...args, "--json"], { host, loadController: async () => startController });
  const json = JSON.parse(String(await once(stdout, "data")));
  if (json.error) throw new Error(`toolgrant ${args.join(" ")} failed: ${errors}`);
  return {
    json,
    stop() {
      signals.emit("SIGTERM", "SIGTERM");
      return ended;
    },
  };
}

/** Starts a server. It does not expose its Hono app, so the app is caught while routes are mounted on it. */
async function startServer(args, place) {
  const base = Object.getPrototypeOf(Hono.prototype);
  const mount = base.route;
  let app = new Hono();
  base.route = function (...given) {
    mount.apply(this, given);
    if (this.routes.length >= app.routes.length) app = this;
    return this;
  };
  try {
    const { json, stop } = await startCommand([...args, "--listen", "127.0.0.1:0"], place);
    return { url: json.url, routes: app.routes, stop };
  } finally {
    base.route = mount;
  }
}

function routeFacts(role, routes) {
  // These are middleware, and the handlers that answer 404 or 405 under the REST API.
  const isFallback = ({ method, path }) => method === "ALL" && /^\/api\/|\*$/.test(path);
  const withoutParameterNames = (path) => path.replace(/:\w+(\{.*?\}(?=\/|$))?/g, "{}");
  return routes
    .filter((route) => !isFallback(route))
    .map(({ method, path }) => `${method} ${withoutParameterNames(path)}: served by ${role}`);
}

async function adminToolFacts(url, token) {
  const client = new Client({ name: "interface", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/admin/mcp", url), { requestInit }));
  const { tools } = await client.listTools().finally(() => client.close());
  return tools.flatMap(({ name, inputSchema: { properties = {}, required = [] } }) => [
    `${name}: tool`,
    ...Object.keys(properties).map((key) => `${name}: argument ${key}`),
    ...required.map((key) => `${name}: requires ${key}`),
  ]);
}

/** Which routes and admin tools are served depends on how a server is composed, so each kind is started. */
async function serverFacts(place) {
  const key = await startCommand(["key", "create", "--subject", "ana", "--admin"], place);
  await key.stop();
  const facts = { routes: [], "admin-tools": [] };
  for (const [role, ...flags] of [["broker"], ["controller", "--dir", "."], ["serve"]]) {
    const { url, routes, stop } = await startServer([role, ...flags], place);
    try {
      facts.routes.push(...routeFacts(role, routes));
      if (role === "controller") facts["admin-tools"] = await adminToolFacts(url, key.json.token);
    } finally {
      await stop();
    }
  }
  return facts;
}

/** The sorted facts of each part of the interface. `env` names an empty database, and `cwd` is an empty folder. */
export async function describeInterface({ env, cwd }) {
  const parts = {
    commands: commandFacts(idleProgram()),
    settings: settingFacts(),
    operations: operationFacts(),
    metrics: metricFacts(),
    manifests: manifestFacts(),
    exports: exportFacts(),
    ...(await serverFacts({ env, cwd })),
  };
  return Object.fromEntries(Object.entries(parts).map(([part, facts]) => [part, [...new Set(facts)].sort()]));
}
