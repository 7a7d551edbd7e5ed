// What a Sink delivers to. It parses each record, as a real one would. It never answers at /hang, and a GET gives what
// has arrived since the last.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const nothing = () => ({ calls: 0, firstAt: 0, inFirst: 0, lastAt: 0, longestDelay: 0 });
let seen = nothing();

function receive(body) {
  const now = Date.now();
  for (const line of body.trimEnd().split("\n")) {
    const { call } = JSON.parse(line);
    if (call === undefined) continue;
    seen.calls++;
    seen.longestDelay = Math.max(seen.longestDelay, now - Date.parse(call.at));
  }
  seen.firstAt ||= now;
  seen.inFirst ||= seen.calls;
  seen.lastAt = now;
}

const server = createServer(async (request, response) => {
  if (request.method === "GET") {
    response.end(JSON.stringify(seen));
    seen = nothing();
  } else if (request.url !== "/hang") {
    receive(await text(request));
    response.end();
  }
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
