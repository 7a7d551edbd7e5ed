import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { buildCatalog } from "../../core/catalog/build.ts";
import type { Catalog } from "../../core/catalog/catalog.ts";
import { Fault, messageOf } from "../../core/fault.ts";
import { isJsonObject, type Json } from "../../core/json.ts";
import { type ConnectorLimits, FIXED_LIMITS } from "../../core/manifest/limits.ts";
import { quoted } from "../../core/text/escape.ts";

function invalidCatalog(
  file: string,
  reason: string,
  hint = "Save the JSON result of tools/list, as UTF-8.",
): Fault {
  return new Fault("invalid_catalog", `The catalog ${quoted(file)} ${reason}`, hint);
}

async function readJson(cwd: string, file: string): Promise<Json> {
  const maxBytes = FIXED_LIMITS.discoveryBytes;
  const bytes = await buffer(createReadStream(resolve(cwd, file), { end: maxBytes })).catch(
    (error: unknown) => {
      throw invalidCatalog(
        file,
        `cannot be read: ${messageOf(error)}`,
        "Give its path from the working directory.",
      );
    },
  );
  if (bytes.length > maxBytes) {
    throw invalidCatalog(
      file,
      `is over the limit of ${maxBytes / 2 ** 20} MiB.`,
      "Save it without indentation.",
    );
  }
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    // The parser's message would quote the file, which may have been the wrong one and hold a secret.
    throw invalidCatalog(file, "is not JSON in UTF-8.");
  }
}

/**
 * Reads the file of --catalog. It may hold a `tools/list` result, its whole JSON-RPC response, or just the
 * tools.
 */
export async function readSavedCatalog(cwd: string, file: string, limits: ConnectorLimits): Promise<Catalog> {
  const saved = await readJson(cwd, file);
  const result = isJsonObject(saved) && isJsonObject(saved.result) ? saved.result : saved;
  const { tools, nextCursor } = isJsonObject(result) ? result : { tools: result, nextCursor: null };
  if (!Array.isArray(tools)) throw invalidCatalog(file, 'has no list of "tools".');
  if (nextCursor !== undefined && nextCursor !== null) {
    throw invalidCatalog(
      file,
      "is incomplete: it has a nextCursor.",
      "Put the tools of every page in one list.",
    );
  }
  const built = buildCatalog(tools, limits);
  if (built.kind === "invalid") throw invalidCatalog(file, `cannot be used. ${built.message}`);
  return built.catalog;
}
