// Tool lists of real MCP servers. They belong to their authors, so they are read from outside the repository.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Each `NAME.json` in TOOLGRANT_CATALOGS, sorted by name. A file is `{ tools }`, as `tools/list` gives it. */
export function realCatalogs() {
  const folder = process.env.TOOLGRANT_CATALOGS;
  if (!folder && process.env.CI)
    throw new Error("Set TOOLGRANT_CATALOGS: CI must not skip the real catalogs.");
  if (!folder) return [];

  const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
  if (files.length === 0) throw new Error(`TOOLGRANT_CATALOGS names ${folder}, which has no .json file.`);
  return files.sort().map((file) => ({
    name: basename(file, ".json"),
    tools: JSON.parse(readFileSync(join(folder, file), "utf8")).tools,
  }));
}
