// `npm run reference`: regenerates the reference tables in the pages of docs/, and the Python SDK's methods and types.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { pythonSdkFiles } from "./python-sdk/files.ts";
import { withTables } from "./reference-tables.ts";

for (const name of readdirSync("docs").filter((file) => file.endsWith(".md"))) {
  writeFileSync(`docs/${name}`, withTables(readFileSync(`docs/${name}`, "utf8")));
}
for (const [path, source] of Object.entries(pythonSdkFiles())) writeFileSync(path, source);
