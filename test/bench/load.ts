import { Pool } from "undici";

let nextId = 0;

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

/** Raw HTTP, since an SDK client would cost more than what it measures. */
export async function connectLoad(origin, path, token) {
  const pool = new Pool(origin);
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": "2025-11-25",
    authorization: `Bearer ${token}`,
  };
  const post = (method, params) =>
    pool.request({
      path,
      method: "POST",
      headers,
      body: JSON.stringify({ jsonrpc: "2.0", id: nextId++, method, params }),
    });

  const clientInfo = { name: "load", version: "1" };
  const greeting = await post("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  await greeting.body.dump();
  headers["mcp-session-id"] = greeting.headers["mcp-session-id"];

  const call = async (key) =>
    (await post("tools/call", { name: "get_issue", arguments: { key } })).body.text();
  const load = {
    calls: 0,
    isAllowed: async (key) => (await call(key)).includes("is open"),
    /** Each caller sends its next call when the last is answered. Any other answer than the tool's ends the run. */
    async run(callers, milliseconds) {
      const latencies = [];
      const start = performance.now();
      const caller = async () => {
        for (let sent = start; sent - start < milliseconds; sent = performance.now()) {
          const reply = await call("PAY-1");
          if (!reply.includes("is open")) throw new Error(`A call failed: ${reply}`);
          latencies.push(performance.now() - sent);
        }
      };
      await Promise.all(Array.from({ length: callers }, caller));
      load.calls += latencies.length;
      const rate = (latencies.length * 1000) / (performance.now() - start);
      return { rate, p50: percentile(latencies, 0.5), p99: percentile(latencies, 0.99) };
    },
    close: () => pool.destroy(),
  };
  return load;
}
