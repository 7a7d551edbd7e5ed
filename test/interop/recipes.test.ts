import { expect, onTestFinished, test } from "vitest";
import { refusalCode } from "../support/clients.ts";
import { temporaryFolder } from "../support/folders.ts";
import { runSql, startPostgres } from "../support/postgres-server.ts";
import { codeBlocks } from "./support/manual.ts";
import { installed } from "./support/preconditions.ts";
import { createHome } from "./support/programs.ts";
import { followRecipe } from "./support/recipe.ts";

const textOf = (result) => result.content[0].text;

test("a stdio server behind supergateway is reviewed, called and restarted", async () => {
  const folder = temporaryFolder({
    "public/leave.md": "Thirty days.",
    "public/.env": "SECRET=1",
    "salaries.md": "Private.",
  });
  const [gateway, commands] = codeBlocks("recipes.md", "A stdio server", { "/srv/handbook": folder });
  const server = await createHome().serve(gateway, { port: 8001 });
  const { world, agent } = await followRecipe(commands);
  const read = (path) => agent.call("handbook__read_text_file", { path });

  expect(await agent.names()).toEqual(["handbook__list_directory", "handbook__read_text_file"]);
  expect(textOf(await read("public/leave.md"))).toBe("Thirty days.");
  for (const path of ["salaries.md", "public/../salaries.md", "public/.env"])
    expect(refusalCode(await read(path)), path).toBe("argument_not_allowed");

  await server.restart();

  expect(textOf(await read("public/leave.md"))).toBe("Thirty days.");
  expect((await world.json("drift", "--discover")).drift).toEqual([]);
});

test("dbhub is reviewed, called and restarted, and its database role refuses every write", async () => {
  // Of the supported versions, 14 gives a new role the most.
  const postgres = await startPostgres({ bin: installed("postgres-14/bin") });
  onTestFinished(postgres.stop);
  await runSql(postgres.url, "create database shop");
  const asAdministrator = (sql) => runSql(new URL("shop", postgres.url).href, sql);
  await asAdministrator(`
    create table orders (id bigint primary key, item text);
    create table cards (number text);
    insert into orders values (1915883588174806058, 'kettle')`);
  const [role, dbhub, commands] = codeBlocks("recipes.md", "Read-only SQL", {
    "db.acme.example:5432": `127.0.0.1:${postgres.port}`,
  });
  await asAdministrator(role);
  const server = await createHome().serve(dbhub, { port: 8002 });
  const { world, agent } = await followRecipe(commands);
  const query = (sql) => agent.call("shop__execute_sql", { sql });
  const orders = async () => JSON.parse(textOf(await query("select * from orders"))).data.rows;
  const stored = [{ id: "1915883588174806058", item: "kettle" }];

  expect(await orders()).toEqual(stored);
  expect(textOf(await agent.call("shop__search_objects", { object_type: "table" }))).toContain("orders");
  for (const [sql, error] of [
    ["update orders set item = 'toaster'", "permission denied for table orders"],
    [
      "with gone as (delete from orders returning *) select * from gone",
      "permission denied for table orders",
    ],
    ["set transaction read write; truncate orders", "permission denied for table orders"],
    ["SELECT 1; DROP TABLE orders", "must be owner of table orders"],
    ["SELECT * INTO copy FROM orders", "permission denied for schema public"],
    ["create temporary table scratch (a int)", "permission denied to create temporary tables"],
    ["select * from cards", "permission denied for table cards"],
  ]) {
    const result = await query(sql);
    expect(result.isError, sql).toBe(true);
    expect(textOf(result), sql).toContain(error);
  }
  expect(await asAdministrator("select * from orders")).toEqual(stored);
  expect(new Set((await world.receipts()).map(({ outcome }) => outcome))).toEqual(new Set(["completed"]));

  await server.restart();

  expect(await orders()).toEqual(stored);
  expect((await world.json("drift", "--discover")).drift).toEqual([]);
});
