// A company with 200 real tools and several kinds of access, and the changes that its administrators make.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createClient } from "../../dist/src/sdk/index.js";
import { hashToken, newApiKey } from "../../src/control/identity/tokens.ts";
import { buildCatalog } from "../../src/core/catalog/build.ts";
import { parseJson } from "../../src/core/json-text.ts";
import { DEFAULT_LIMITS } from "../../src/core/manifest/limits.ts";
import { writeGeneration } from "../../src/io/postgres/tables/generations.ts";
import { insertHolds } from "../../src/io/postgres/tables/holds.ts";
import { realCatalogs } from "../support/catalogs.ts";
import { connector, grant, issuer, project, review, toFiles } from "../support/manifests.ts";
import { trackerFiles } from "./manifests.ts";

export const TOOLS = 200;
export const TEAMS = 20;
const TOOLS_PER_SERVER = 50;
const OWN_GRANTS = 200;
const RUN = { project: "checkout", repository: "api", role: "implementer", stage: "implement" };
const ROLE = { capabilities: ["external_mcp"], startedBy: { groups: ["payments"] } };

/** The first tools of each catalog, as `{ connector, listed, reviewed }`. Other dates of one server are left out. */
function realTools() {
  const servers = new Map(realCatalogs().map(({ name, tools }) => [name.split(/[-@]/)[0], tools]));
  const all = [...servers].flatMap(([server, tools]) =>
    buildCatalog(tools, DEFAULT_LIMITS)
      .catalog.tools.filter(({ defect, requiresTasks }) => defect === undefined && !requiresTasks)
      .slice(0, TOOLS_PER_SERVER)
      .map(({ name, digest, definition }) => ({
        server,
        name,
        listed: { name, ...definition },
        reviewed: { effect: "write", digest, definition },
      })),
  );
  if (all.length >= TOOLS) return all.slice(0, TOOLS);
  throw new Error(
    `This benchmark needs ${TOOLS} real tools, and found ${all.length}. Set TOOLGRANT_CATALOGS to a folder of tools/list results.`,
  );
}

/** Lists each server's tools at `/SERVER`. Nobody calls them. */
async function serveCatalogs(rig, tools) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const result = {
      initialize: {
        protocolVersion: "2025-11-25",
        capabilities: { tools: {} },
        serverInfo: { name: "real", version: "1" },
      },
      "tools/list": {
        tools: tools.filter((tool) => request.url === `/${tool.server}`).map(({ listed }) => listed),
      },
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    response.writeHead(200, { "content-type": "application/json" });
    return response.end(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  rig.kept(server, () => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Each team has a tool of its own, and so has the group `engineers`. Every key, JWT and run has all the other real tools.
 * Some people have a Grant of their own, and the group `support` has a tool whose schema names the subject.
 */
export async function companyFiles(rig, upstream, corp) {
  const tools = realTools();
  const origin = await serveCatalogs(rig, tools);
  const granting = (name, { server, name: tool }, to) => grant(name, { review: server, tools: [tool], to });
  const servers = [...new Set(tools.map(({ server }) => server))].flatMap((name) => {
    const url = `${origin}/${name}`;
    const own = tools.filter(({ server }) => server === name);
    const common = own.filter((tool) => tools.indexOf(tool) > TEAMS + 1).map((tool) => tool.name);
    const audiences = { staff: { everyone: true }, runs: { project: "checkout" } };
    return [
      connector(name, { url }),
      review(name, { url, tools: Object.fromEntries(own.map((tool) => [tool.name, tool.reviewed])) }),
      ...Object.entries(common.length > 0 ? audiences : {}).map(([who, to]) =>
        grant(`${name}-${who}`, { review: name, tools: common, to }),
      ),
    ];
  });
  return {
    ...trackerFiles(upstream),
    ...toFiles(
      ...servers,
      issuer("corp", { url: corp.url }),
      project("checkout", { roles: { implementer: ROLE } }),
      ...tools.slice(0, TEAMS).map((tool, n) => granting(`team-${n}`, tool, { groups: [`team-${n}`] })),
      granting("engineers", tools[TEAMS], { groups: ["engineers"] }),
      ...Array.from({ length: OWN_GRANTS }, (_, n) =>
        granting(`own-${n}`, tools[TEAMS + 1], { subjects: [`person-${n}`] }),
      ),
      grant("support", { arguments: { key: { equals: "${subject}" } }, to: { groups: ["support"] } }),
    ),
  };
}

/** A tenth are runs, a tenth have JWTs and the rest have keys, as `{ token, groups }`. */
export async function createPeople(site, broker, corp, amount) {
  const tenth = Math.floor(amount / 10);
  const keys = Array.from({ length: amount - 2 * tenth }, (_, n) => ({
    subject: `person-${n}`,
    ...newApiKey(),
    groups: [`team-${n % TEAMS}`, ...(n % 3 === 0 ? ["engineers"] : []), ...(n % 7 === 0 ? ["support"] : [])],
  }));
  await site.sql(
    `insert into keys (id, hash, subject, groups, admin, created_by, expires_at)
     select id, hash, subject, groups, false, 'bench', now() + interval '1 day'
     from json_to_recordset($1) as k (id text, subject text, hash text, groups text[])`,
    [JSON.stringify(keys.map(({ token, ...key }) => ({ ...key, hash: hashToken(token) })))],
  );
  const dispatcher = createClient({ url: broker.url, token: await site.key("dispatcher") });
  const others = [];
  for (let n = 0; n < tenth; n++)
    others.push(await corp.mint(`guest-${n}`), (await dispatcher.runStart(RUN)).token);
  return [...keys, ...others.map((token) => ({ token, groups: [] }))];
}

/**
 * Two ways to take a Grant away, and to give it back the next time. They write what `revoke` and `apply` write, because
 * starting those commands would take more of the machine than what is measured.
 */
export function createChanges({ sql }) {
  const db = { query: sql };
  const gone = new Set();
  const isTakenAway = (name) => !gone.delete(name) && Boolean(gone.add(name));
  return {
    hold: (name) =>
      isTakenAway(name)
        ? insertHolds(db, [`grant/${name}`], "bench", "bench")
        : db.query("update holds set ended_at = now() where target = $1 and ended_at is null", [
            `grant/${name}`,
          ]),
    async commit(name) {
      const [{ body, ...stored }] = await sql("select * from objects where kind = 'Grant' and name = $1", [
        name,
      ]);
      const [{ seq }] = await sql("select max(seq)::int + 1 as seq from generations");
      const change = isTakenAway(name)
        ? { action: "delete" }
        : { action: "create", object: { ...stored, manifest: parseJson(body) } };
      await sql("begin");
      await writeGeneration(db, { seq, by: "bench", revision: null, summary: null }, [
        { kind: "Grant", name, ...change },
      ]);
      await sql("update head set version = gen_random_uuid()");
      await sql("commit");
    },
  };
}
