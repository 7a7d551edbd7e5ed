// Schemas as real servers write them, from `review` through the database to a client's listing and calls.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { savedCatalog, workspace } from "../cli/authoring/workspace.ts";
import { object, propertyOrder, TEXT } from "../core/catalog/tools.ts";
import { connector, grant, toFiles } from "../support/manifests.ts";
import { createWorld } from "../support/world.ts";

const edit = (order) => ({
  inputSchema: object(
    {
      path: TEXT,
      old_text: TEXT,
      new_text: TEXT,
      type: { enum: order(["text", "binary"]) },
      properties: { type: "array", items: object({ value: TEXT, name: TEXT, description: TEXT }) },
    },
    { required: order(["path", "old_text"]) },
  ),
});
const move = (order) => ({
  inputSchema: object({ to: TEXT, from: TEXT }, { required: order(["to", "from"]) }),
});
const Filter = object({ field: TEXT, any: { type: "array", items: { $ref: "#/$defs/Filter" } } });
const search = { inputSchema: object({ filter: { $ref: "#/$defs/Filter" } }, { $defs: { Filter } }) };
const asIs = (list) => list;
const reversed = (list) => list.reverse();

async function reviewedServer(tools, read, rules = {}) {
  const world = await createWorld();
  const upstream = await world.upstream();
  upstream.tools = tools;
  world.put(connector("tracker", { url: upstream.url }));
  await world.json("review", "tracker", "--read", read.join(), "--yes");
  const granted = read.map((name) => (rules[name] ? { name, arguments: rules[name] } : name));
  await world.apply(grant("reads", { tools: granted }));
  const agent = await world.agent(await world.start("broker"), { path: "/mcp/tracker" });
  return {
    world,
    upstream,
    agent,
    reviewText: () => readFileSync(join(world.dir, "reviews/tracker.yaml"), "utf8"),
  };
}

test("properties keep the server's order, and a server that reorders its sets has not changed", async () => {
  const { world, upstream, agent, reviewText } = await reviewedServer(
    { edit: edit(asIs), move: move(asIs) },
    ["edit"],
  );
  const [written, listing] = [reviewText(), await agent.list()];
  const order = propertyOrder(edit(asIs));

  expect(propertyOrder(parse(written).spec.tools.edit.definition)).toEqual(order);
  expect(propertyOrder(listing[0])).toEqual(order);

  upstream.tools = { edit: edit(reversed), move: move(reversed) };
  expect(await world.json("drift", "--discover")).toMatchObject({ drift: [], newTools: [] });
  expect(JSON.stringify(await agent.list())).toBe(JSON.stringify(listing));
  expect((await agent.call("edit", { path: "a", old_text: "b" })).isError).toBeFalsy();
  for (const flags of [[], ["--read", "edit"]])
    expect(await world.json("review", "tracker", ...flags, "--yes")).toMatchObject({
      action: "unchanged",
      changed: [],
    });
  expect(reviewText()).toBe(written);
  expect((await world.run("discover", "tracker", "--yes")).stdout).toMatch(/^edit +read/m);

  upstream.tools = { edit: { ...edit(reversed), description: "Edit." }, move: move(asIs) };
  const changedLines = (diff) => diff.split("\n").filter((line) => /^[+-]/.test(line));
  const [drifted] = (await world.run("drift", "--discover", "--json")).json.drift;
  expect(changedLines(drifted.diff)).toEqual(["+description: Edit."]);

  upstream.tools.edit = { ...edit(asIs), description: "Edit again." };
  await world.json("review", "tracker", "--yes");
  expect(propertyOrder(parse(reviewText()).spec.tools.edit.definition)).toEqual(order);
  expect((await world.run("plan")).stdout).not.toContain("new_text");
});

test("a Review that has its sets in another order than the first discovery is confirmed", async () => {
  const world = await createWorld();
  const upstream = await world.upstream();
  upstream.tools = { move: move(reversed) };
  world.put(connector("tracker", { url: upstream.url }));
  await world.json("review", "tracker", "--read", "move", "--catalog", savedCatalog({ move: move(asIs) }));
  await world.apply(grant("reads", { tools: ["move"] }));
  const agent = await world.agent(await world.start("broker"));

  expect(await world.json("drift", "--discover")).toMatchObject({ drift: [] });
  expect((await agent.list())[0].inputSchema).toEqual(move(asIs).inputSchema);
});

test("free-form maps, recursive filters and draft 3 flags are called under their rules", async () => {
  const tools = {
    trigger: { inputSchema: object({ workflow: { ...TEXT, required: true }, inputs: object({}) }) },
    search,
  };
  const rules = {
    trigger: { "inputs.environment": { equals: "staging" } },
    search: { "filter.any.*.field": { oneOf: ["title", "status"] } },
  };
  const { upstream, agent } = await reviewedServer(tools, ["trigger", "search"], rules);
  const outcome = async (name, args) =>
    (await agent.call(name, args))._meta?.["toolgrant/error"]?.code ?? "sent";
  const trigger = (inputs) => outcome("trigger", { workflow: "deploy", inputs });
  const find = (field, inner) => outcome("search", { filter: { any: [{ field, any: [inner] }] } });

  expect(await agent.names()).toEqual(["trigger", "search"].sort());
  expect(await trigger({ environment: "staging", tag: "v1" })).toBe("sent");
  expect(await trigger({ environment: "production" })).toBe("argument_not_allowed");
  expect(await find("title", { field: "body" })).toBe("sent");
  expect(await find("body", { field: "title" })).toBe("argument_not_allowed");
  expect(await find("title", { field: 1 })).toBe("invalid_arguments");
  expect(upstream.calls).toHaveLength(2);
});

test.each(["inputSchema", "outputSchema"])("the strict profile refuses a recursive %s", async (field) => {
  const catalog = savedCatalog({ search: { inputSchema: object({}), [field]: search.inputSchema } });
  const space = workspace(toFiles(connector()));
  await space.succeeds("review tracker --read search --catalog", catalog);
  const strict = workspace(space.contents(), { TOOLGRANT_STRICT: "true" });
  const { stdout, stderr } = await strict.run("validate");

  expect(stdout + stderr).toContain(`${field} has a recursive $ref, which TOOLGRANT_STRICT forbids`);
  expect(await strict.refuses("review tracker --read search --catalog", catalog)).toContain(
    "Its schema has a recursive $ref, which TOOLGRANT_STRICT forbids.",
  );
});
