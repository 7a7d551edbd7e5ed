// `npm run reference`: regenerates the reference tables in the pages of docs/.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { withTables } from "./reference-tables.ts";

for (const name of readdirSync("docs").filter((file) => file.endsWith(".md"))) {
  writeFileSync(`docs/${name}`, withTables(readFileSync(`docs/${name}`, "utf8")));
}
