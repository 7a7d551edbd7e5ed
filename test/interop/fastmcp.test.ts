import { expect, test } from "vitest";
import { connectClient, refusalCode } from "../support/clients.ts";
import { governedLedger, script } from "./support/ledger.ts";

const textOf = (result) => result.content.map(({ text }) => text).join("\n");

/** What the server itself lists, with toolgrant left out. */
async function inputSchemaAt(url, tool) {
  const client = await connectClient({ url, token: "none", sdk: 1 });
  const tools = await client.list();
  await client.close();
  return tools.find(({ name }) => name === tool).inputSchema;
}

test("a tool survives a restart that forgets the session and reorders its required arguments", async () => {
  const { url, server, world, agent } = await governedLedger("convert");
  const convert = async () => textOf(await agent.call("ledger__convert", { from: "EUR", to: "CHF" }));
  const before = (await inputSchemaAt(url, "convert")).required;
  expect(await convert()).toBe("EUR to CHF");

  await server.restart({ PYTHONHASHSEED: "2" });

  expect(await convert()).toBe("EUR to CHF");
  expect((await inputSchemaAt(url, "convert")).required).toEqual(before.toReversed());
  expect((await world.json("drift", "--discover")).drift).toEqual([]);
  expect(await convert()).toBe("EUR to CHF");
});

test("a model gets the server's order of properties, and the text of its errors", async () => {
  const { agent } = await governedLedger("edit_file,get_row,get_project");

  const { inputSchema } = (await agent.list()).find(({ name }) => name === "ledger__edit_file");
  const toolError = await agent.call("ledger__get_row", { row_id: 7 });
  const protocolError = await agent.call("ledger__get_project", { key: "PAI" });

  expect.soft(Object.keys(inputSchema.properties)).toEqual(["path", "old_text", "new_text"]);
  expect(toolError).toMatchObject({ isError: true, content: [{ text: "There is no row 7." }] });
  expect(refusalCode(protocolError)).toBe("upstream_refused");
  expect(textOf(protocolError)).toContain("No such project. Did you mean PAY?");
});

test("pydantic's recursive model is reviewed, and checked at every level", async () => {
  const { url, agent } = await governedLedger("find_rows");
  const find = (item) =>
    agent.call("ledger__find_rows", { where: { any: [{ any: [{ any: [{ item }] }] }] } });

  expect(JSON.stringify(await inputSchemaAt(url, "find_rows"))).toContain('"$ref":"#/$defs/Filter"');
  expect((await find("kettle")).structuredContent.result).toMatchObject([{ item: "kettle" }]);
  expect(refusalCode(await find(7))).toBe("invalid_arguments");
});

test("FastMCP's client lists and calls, and sends a 64-bit id back with every digit", async () => {
  const { home, world, broker, agent } = await governedLedger(
    "find_rows,get_row,get_project",
    "find_rows,get_row",
  );

  const client = await home.run(`python "${script("fastmcp_client.py")}" ${broker.url}/mcp`, {
    AGENT_KEY: agent.key.token,
  });

  expect(client.json).toEqual({
    tools: ["ledger__find_rows", "ledger__get_row"],
    found: "1915883588174806058",
    row: "{'row_id': 1915883588174806058, 'item': 'kettle'}",
    refusal: "not_granted",
  });
  expect((await world.receipts()).map(({ outcome }) => outcome)).toEqual([
    "completed",
    "completed",
    "denied",
  ]);
});
