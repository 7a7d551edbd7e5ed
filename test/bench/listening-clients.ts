// Clients that only listen, in a process of their own. Each message from the parent is answered with how often each client
// has been told of a change, or -1 if its stream has ended. A message may also bring tokens to connect with.
import { once } from "node:events";
import { get } from "node:http";

const CONNECTING_AT_ONCE = 50;
const told = [];

async function listen(url, token) {
  const index = told.push(0) - 1;
  const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
  const [stream] = await once(get(`${url}/mcp`, { headers, agent: false }), "response");
  if (stream.statusCode !== 200) throw new Error(`A listener got HTTP ${stream.statusCode}.`);
  stream.on("data", (chunk) => {
    told[index] += String(chunk).split("list_changed").length - 1;
  });
  stream.on("error", () => {});
  stream.on("close", () => {
    told[index] = -1;
  });
}

process.on("message", async ({ url, tokens = [] }) => {
  for (let start = 0; start < tokens.length; start += CONNECTING_AT_ONCE)
    await Promise.all(tokens.slice(start, start + CONNECTING_AT_ONCE).map((token) => listen(url, token)));
  process.send(told);
});
process.on("disconnect", () => process.exit());
process.send("ready");
