import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spansIn, startCollector } from "../support/collector.ts";
import { eventually } from "../support/world.ts";
import { governedLedger, script } from "./support/ledger.ts";

const EXTENSIONS = { "application/x-protobuf": "pb", "application/json": "json" };

async function decode(home, requests) {
  const files = requests.map(({ headers, body }, index) => {
    const file = `${index}.${EXTENSIONS[headers["content-type"]]}`;
    writeFileSync(join(home.dir, file), body);
    return file;
  });
  return (await home.run(`python "${script("decode_spans.py")}" ${files.join(" ")}`)).json.flatMap(spansIn);
}

test.each([
  ["", "application/x-protobuf"],
  ["http/json", "application/json"],
])(
  "with the protocol %j, one trace runs from FastMCP's client to FastMCP's server",
  async (protocol, type) => {
    const [ours, theirs] = [await startCollector({ protocol }), await startCollector()];
    const python = (service) =>
      `OTEL_EXPORTER_OTLP_ENDPOINT=${theirs.url} OTEL_SERVICE_NAME=${service} python "${script("python_traced.py")}"`;
    const { home, world, broker, agent } = await governedLedger(
      "find_rows,get_row,get_project",
      "find_rows,get_row",
      {
        python: python("ledger"),
        env: ours.env,
      },
    );

    await home.run(`${python("agent")} "${script("fastmcp_client.py")}" ${broker.url}/mcp`, {
      AGENT_KEY: agent.key.token,
    });
    await broker.stop();
    await eventually(() =>
      theirs.requests.filter(({ body }) => body.includes("tools/call get_row")),
    ).not.toEqual([]);

    const spans = await decode(home, [...ours.requests, ...theirs.requests]);
    /** Each span of a trace is the only child of the one before. */
    function chain(traceId, parentId = undefined) {
      const [span, ...others] = spans.filter(
        (one) => one.traceId === traceId && one.parentSpanId === parentId,
      );
      expect(others).toEqual([]);
      if (span === undefined) return [];
      return [
        [span.resource["service.name"], span.kind, span.name, span.status?.code].filter(Boolean).join(" "),
        ...chain(traceId, span.spanId),
      ];
    }
    const [found, , refused] = await world.receipts();
    expect(chain(found.traceId)).toEqual([
      "agent SPAN_KIND_CLIENT tools/call ledger__find_rows",
      "toolgrant SPAN_KIND_SERVER tools/call ledger__find_rows",
      "toolgrant SPAN_KIND_CLIENT tools/call find_rows",
      "ledger SPAN_KIND_SERVER tools/call find_rows",
    ]);
    expect(chain(refused.traceId).slice(1)).toEqual([
      "toolgrant SPAN_KIND_SERVER tools/call ledger__get_project STATUS_CODE_ERROR",
    ]);
    expect(
      spans.find(({ attributes }) => attributes["toolgrant.invocation_id"] === found.invocationId),
    ).toMatchObject({
      traceId: found.traceId,
      attributes: { "mcp.method.name": "tools/call", "gen_ai.tool.name": "ledger__find_rows" },
    });
    expect(new Set(ours.requests.map(({ headers }) => headers["content-type"]))).toEqual(new Set([type]));
  },
);
