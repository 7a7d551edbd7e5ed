import { createInterface } from "node:readline";
import { expect } from "vitest";

/** Codex connects to its MCP servers only in a session, and `codex app-server` gives it one that needs no model. */
export async function startCodex(home) {
  const { child } = home.start("codex app-server");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  child.stderr.resume();
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let id = 0;

  async function request(method, params) {
    send({ id: ++id, method, params });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const message = JSON.parse(line.value);
      if (message.id !== id || message.method) continue;
      expect(message.error).toBeUndefined();
      return message.result;
    }
    throw new Error(`Codex exited before it answered ${method}.`);
  }

  await request("initialize", { clientInfo: { name: "interop", version: "1" } });
  send({ method: "initialized" });
  const { thread } = await request("thread/start", {});
  return {
    /** The names of the tools of each server. */
    async tools() {
      const { data: servers } = await request("mcpServerStatus/list", {});
      return Object.fromEntries(servers.map(({ name, tools }) => [name, Object.keys(tools)]));
    },
    call: (tool, args) =>
      request("mcpServer/tool/call", { threadId: thread.id, server: "toolgrant", tool, arguments: args }),
  };
}
