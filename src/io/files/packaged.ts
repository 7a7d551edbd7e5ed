// The installed toolgrant package: its version, and the files that ship in it.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

export const PACKAGE: { version: string; description: string } = require("toolgrant/package.json");

/** How a part of toolgrant that calls tools is named in receipts. */
export function ownClientName(part: "cli" | "playground" | "chat"): string {
  return `toolgrant-${part}/${PACKAGE.version}`;
}

/** The path of something that ships in this package. */
export function packagedPath(...path: string[]): string {
  return join(dirname(require.resolve("toolgrant/package.json")), ...path);
}
