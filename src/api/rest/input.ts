import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { TSchema } from "typebox";
import { readBody } from "../../broker/endpoint/body.ts";
import { createMemoryReservation } from "../../broker/limits/memory.ts";
import type { Actor } from "../../control/identity/actor.ts";
import { Fault } from "../../core/fault.ts";
import { isJsonObject, type Json, type JsonObject, ownValue } from "../../core/json.ts";
import { quoted } from "../../core/text/escape.ts";
import type { NodeEnv } from "../router.ts";
import type { RestOperation } from "./operations.ts";

const FAULT_CODES_BY_STATUS: Record<number, string> = {
  413: "too_large",
  415: "unsupported_media_type",
  429: "overloaded",
};

function invalid(message: string): Fault {
  return new Fault("invalid_input", message, "/api/v1/openapi.json describes each route.");
}

/**
 * Converts a path or query parameter to its field's type. Text that does not fit stays text, for validation to
 * refuse.
 */
function parseParameter(text: string, schema: TSchema | undefined): Json {
  const type = schema && "type" in schema ? schema.type : undefined;
  if (type === "boolean" && (text === "true" || text === "false")) return text === "true";
  return (type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

function readQuery({ input }: RestOperation, url: string): JsonObject {
  const query = new URL(url).searchParams;
  const fields = [...new Set(query.keys())].map((name): [string, Json] => {
    const schema = ownValue(input.properties, name);
    if (schema === undefined) throw invalid(`There is no parameter ${quoted(name)}.`);
    const texts = query.getAll(name);
    // A list is given by repeating its name, and `name=` is the empty list.
    if ("items" in schema)
      return [name, texts.filter(Boolean).map((text) => parseParameter(text, schema.items as TSchema))];
    if (texts.length > 1) throw invalid(`The parameter ${name} is given twice.`);
    return [name, parseParameter(texts.join(), schema)];
  });
  return Object.fromEntries(fields);
}

/** Reads a request's JSON body, within the same size and memory limits as the broker's. An empty body is `{}`. */
export async function readJson({ incoming, outgoing }: HttpBindings, actor?: Actor): Promise<Json> {
  const { "content-length": length = "0", "transfer-encoding": chunked } = incoming.headers;
  if (length === "0" && chunked === undefined) return {};
  const reservation = createMemoryReservation(actor);
  const body = await readBody(incoming, reservation);
  // The memory stays reserved until the response closes. But a pipelined request that waits behind another has
  // no socket yet, and may never get a close event, so its memory is released at once.
  if ("json" in body && outgoing.socket?.destroyed === false) outgoing.once("close", reservation.release);
  else reservation.release();
  if ("json" in body) return body.json;
  throw new Fault(
    FAULT_CODES_BY_STATUS[body.status] ?? "invalid_input",
    body.message,
    "Nothing was changed.",
  );
}

async function readBodyFields(c: Context<NodeEnv>, actor: Actor): Promise<JsonObject> {
  if (new URL(c.req.url).search !== "")
    throw invalid("This route takes its input in the body, not the query.");
  const json = await readJson(c.env, actor);
  if (isJsonObject(json)) return json;
  throw invalid("The body must be a JSON object.");
}

/** Puts an operation's input together from the path, and the query or the body. `invoke` validates it. */
export async function readInput(
  operation: RestOperation,
  c: Context<NodeEnv>,
  actor: Actor,
): Promise<JsonObject> {
  const input =
    operation.otherFieldsIn === "query" ? readQuery(operation, c.req.url) : await readBodyFields(c, actor);
  for (const name of operation.pathFields) {
    const value = parseParameter(c.req.param(name) ?? "", operation.input.properties[name]);
    if (name in input && input[name] !== value)
      throw invalid(`The ${name} differs from the one in the path.`);
    input[name] = value;
  }
  return input;
}
