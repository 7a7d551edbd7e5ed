// `npm run schemas`: regenerates the JSON Schemas in schemas/ from the definitions of the manifest kinds.
import { writeFileSync } from "node:fs";
import { schemaFiles } from "../src/core/manifest/kinds/schema-files.ts";

for (const [name, text] of Object.entries(schemaFiles())) {
  writeFileSync(new URL(`../schemas/${name}`, import.meta.url), text);
}
