// An OTLP/HTTP collector that only counts spans. Below /hanging it never answers.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** Each span has this attribute once. */
const MARK = "mcp.method.name";
let spans = 0;

const server = createServer(async (request, response) => {
  if (request.method === "GET") return void response.end(String(spans));
  const body = await buffer(request);
  if (request.url.startsWith("/hanging")) return;
  for (let at = body.indexOf(MARK); at >= 0; at = body.indexOf(MARK, at + 1)) spans++;
  response.end();
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
