import { expect, test } from "vitest";
import { executableArguments } from "../../../src/core/catalog/executable-arguments.ts";
import { realCatalogs } from "../../support/catalogs.ts";
import { object, TEXT } from "./tools.ts";

const described = (description) => ({ ...TEXT, description });
const found = (tool, description, properties) =>
  executableArguments(tool, { description, inputSchema: object(properties) });

test.each([
  ["query", "", { sql: TEXT }],
  ["report", "", { sqlQuery: { anyOf: [TEXT, { type: "null" }] } }],
  ["read_query", "", { query: described("A SELECT statement.") }],
  ["lookup", "", { query: described("PostgreSQL to search the orders with.") }],
  ["run_select", "Run a SELECT query in the warehouse.", { query: TEXT }],
  ["query_database", "", { query: TEXT }],
  ["query", "Runs a read-only query.", { query: TEXT }],
  ["run_snowflake_query", "", { statement: TEXT }],
  ["report", "", { SQLQuery: TEXT }],
  ["query-graphql", undefined, { query: TEXT }],
  ["api", "Sends a GraphQL request.", { query: TEXT }],
  ["read_cypher", "", { query: TEXT }],
  ["sandbox", "Executes a snippet.", { code: TEXT }],
  ["page", "", { expression: described("JavaScript for the page.") }],
  ["host", "", { command: { type: "array", items: TEXT } }],
])("%s (%s) takes text to run in %j", (tool, description, properties) => {
  expect(found(tool, description, properties)).toEqual(Object.keys(properties));
});

test.each([
  ["search_docs", "Search the Python documentation.", { query: described("Keywords.") }],
  ["search_knowledge", "Looks through the Postgres manual.", { query: TEXT }],
  ["search_issues", "", { query: TEXT, jql: TEXT }],
  ["ask", "Turns a question into SQL.", { query: described("In natural language.") }],
  ["get_country", "", { code: described("Two letters."), zip_code: TEXT }],
  ["get_bill", "", { statement: described("Its month.") }],
  ["get_meeting", "", { transcript: TEXT, description: TEXT, script_id: TEXT }],
  ["service", "", { command: { enum: ["status", "version"] }, sql: { type: "boolean" } }],
])("%s (%s) takes none in %j", (tool, description, properties) => {
  expect(found(tool, description, properties)).toEqual([]);
});

test("an argument is found at any depth", () => {
  expect(found("batch", "", { steps: { type: "array", items: object({ sql: TEXT }) } })).toEqual(["sql"]);
});

const catalogs = realCatalogs();

test.skipIf(catalogs.length === 0)("of real tools, those that run text are found, and no search", () => {
  const names = catalogs
    .flatMap(({ tools }) => tools)
    .flatMap((tool) => (executableArguments(tool.name, tool).length > 0 ? tool.name : []));
  expect(names).toEqual(
    expect.arrayContaining(["execute_sql", "query_data", "pods_exec", "browser_evaluate", "aggregate"]),
  );
  expect(names.filter((name) => /search|find|list|docs/.test(name))).toEqual([]);
});
