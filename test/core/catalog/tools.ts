import { Client as Client2, InMemoryTransport as Memory2 } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport as Memory1 } from "@modelcontextprotocol/sdk/inMemory.js";
import { buildCatalog } from "../../../src/core/catalog/build.ts";
import { inspectTool } from "../../../src/core/catalog/inspect.ts";
import { checkArguments } from "../../../src/core/catalog/validation.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";

export const DRAFT_04 = "http://json-schema.org/draft-04/schema#";
export const DRAFT_07 = "http://json-schema.org/draft-07/schema#";
export const DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema";
export const TEXT = { type: "string" };

export const object = (properties, more = {}) => ({ type: "object", properties, ...more });

export const numbered = (length, valueAt) =>
  Object.fromEntries(Array.from({ length }, (_, index) => [`n${index}`, valueAt(index)]));

export function nested(depth, wrap, innermost) {
  let value = innermost;
  for (let level = 0; level < depth; level++) value = wrap(value);
  return value;
}

/** The names in each `properties` at any depth, in their order, by the path to it. */
export function propertyOrder(value, path = "") {
  if (typeof value !== "object" || value === null) return {};
  const inner = Object.entries(value).map(([key, member]) => propertyOrder(member, `${path}/${key}`));
  return Object.assign(path.endsWith("/properties") ? { [path]: Object.keys(value) } : {}, ...inner);
}

export function catalogOf(tools) {
  const built = buildCatalog(tools, DEFAULT_LIMITS);
  if (built.kind === "invalid") throw new Error(built.message);
  return built.catalog;
}

export const toolOf = (fields) => catalogOf([{ name: "tool", inputSchema: object({}), ...fields }]).tools[0];

export const inspect = (fields, limits = DEFAULT_LIMITS) => inspectTool(toolOf(fields), limits);

/** Checks arguments against a schema, which must be one that can be reviewed. */
export function checker(inputSchema) {
  const tool = toolOf({ inputSchema });
  const { problems } = inspectTool(tool, DEFAULT_LIMITS);
  if (problems.length > 0) throw new Error(problems.join(" "));
  return (args) => checkArguments(tool, args);
}

/** Whether a tool whose one argument has this schema accepts a value. */
export function acceptor(schema, root = {}) {
  const check = checker(object({ value: schema }, root));
  return (value) => check({ value }) === undefined;
}

/** The tools as the official client of each SDK reads them from a `tools/list` result. */
export async function listedToClients(tools) {
  const lists = [];
  for (const [Client, Memory] of [
    [Client1, Memory1],
    [Client2, Memory2],
  ]) {
    const [near, far] = Memory.createLinkedPair();
    far.onmessage = ({ id, method }) => {
      const serverInfo = { name: "listing", version: "1" };
      const greeting = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo };
      const result = method === "initialize" ? greeting : JSON.parse(JSON.stringify({ tools }));
      if (id !== undefined) far.send({ jsonrpc: "2.0", id, result });
    };
    const client = new Client({ name: "test", version: "1" });
    await client.connect(near);
    lists.push((await client.listTools()).tools);
    await client.close();
  }
  return lists;
}
