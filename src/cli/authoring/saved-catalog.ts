import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { buildCatalog } from "../../core/catalog/build.ts";
import type { Catalog } from "../../core/catalog/catalog.ts";
import { Fault, messageOf } from "../../core/fault.ts";
import { isJsonObject, type Json } from "../../core/json.ts";
import { FIXED_LIMITS, type Limits } from "../../core/manifest/limits.ts";
import { quoted } from "../../core/text/inert.ts";

function unusable(
  file: string,
  reason: string,
  hint = "Save the JSON result of tools/list, as UTF-8.",
): Fault {
  return new Fault("invalid_catalog", `The catalog ${quoted(file)} ${reason}`, hint);
}

async function readJson(cwd: string, file: string): Promise<Json> {
  const most = FIXED_LIMITS.discoveryBytes;
  const bytes = await buffer(createReadStream(resolve(cwd, file), { end: most })).catch((error: unknown) => {
    throw unusable(file, `cannot be read: ${messageOf(error)}`, "Give its path from the working directory.");
  });
  if (bytes.length > most) {
    throw unusable(file, `is over the limit of ${most / 2 ** 20} MiB.`, "Save it without indentation.");
  }
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    // The parser's message would quote the file, which may have been the wrong one and hold a secret.
    throw unusable(file, "is not JSON in UTF-8.");
  }
}

/** A `tools/list` result, alone or in its JSON-RPC response, or just its list of tools. */
export async function readSavedCatalog(cwd: string, file: string, limits: Limits): Promise<Catalog> {
  const saved = await readJson(cwd, file);
  const result = isJsonObject(saved) && isJsonObject(saved.result) ? saved.result : saved;
  const { tools, nextCursor } = isJsonObject(result) ? result : { tools: result, nextCursor: null };
  if (!Array.isArray(tools)) throw unusable(file, 'has no list of "tools".');
  if (nextCursor !== undefined && nextCursor !== null) {
    throw unusable(file, "is incomplete: it has a nextCursor.", "Put the tools of every page in one list.");
  }
  const built = buildCatalog(tools, limits);
  if (built.kind === "invalid") throw unusable(file, `cannot be used. ${built.message}`);
  return built.catalog;
}
