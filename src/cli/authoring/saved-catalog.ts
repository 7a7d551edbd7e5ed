import { readFile } from "node:fs/promises";
import { buildCatalog } from "../../core/catalog/build.ts";
import type { Catalog } from "../../core/catalog/catalog.ts";
import { Fault, messageOf } from "../../core/fault.ts";
import { isJsonObject, type Json } from "../../core/json.ts";
import type { Limits } from "../../core/manifest/limits.ts";
import { quoted } from "../../core/text/inert.ts";

function unusable(
  file: string,
  reason: string,
  hint = "Save the JSON result of tools/list, as UTF-8.",
): Fault {
  return new Fault("invalid_catalog", `The catalog ${quoted(file)} ${reason}`, hint);
}

async function readJson(file: string): Promise<Json> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw unusable(file, `cannot be read: ${messageOf(error)}`, "Give its path from the working directory.");
  });
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    // The parser's message would quote the file, which may have been the wrong one and hold a secret.
    throw unusable(file, "is not JSON in UTF-8.");
  }
}

/** A `tools/list` result, alone or in its JSON-RPC response, or just its list of tools. */
export async function readSavedCatalog(file: string, limits: Limits): Promise<Catalog> {
  const saved = await readJson(file);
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
