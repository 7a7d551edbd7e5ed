// The official MCP conformance suite, with the broker as its server and the suite's fixture tools upstream.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { grant } from "../support/manifests.ts";
import { findProgram, has } from "../support/programs.ts";
import { text } from "../support/upstream.ts";
import { createWorld, governing } from "../support/world.ts";

const SUITE = createRequire(import.meta.url).resolve("@modelcontextprotocol/conformance/dist/index.js");
const MANUAL = readFileSync(new URL("../../docs/broker.md", import.meta.url), "utf8");

const IMAGE = { type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" };
const AUDIO = { type: "audio", mimeType: "audio/wav", data: "UklGRg==" };
const RESOURCE = {
  type: "resource",
  resource: { uri: "test://a", mimeType: "text/plain", text: "Embedded." },
};
const giving = (result) => ({ description: "A fixture.", run: () => result });

const FIXTURES = {
  test_simple_text: giving(text("Simple.")),
  test_image_content: giving({ content: [IMAGE] }),
  test_audio_content: giving({ content: [AUDIO] }),
  test_embedded_resource: giving({ content: [RESOURCE] }),
  test_multiple_content_types: giving({ content: [...text("Mixed.").content, IMAGE, RESOURCE] }),
  test_error_handling: giving({ ...text("On purpose."), isError: true }),
  test_tool_with_progress: {
    description: "A fixture.",
    async run(_args, { progress }) {
      for (const done of [0, 50, 100]) await progress(done, 100);
      return text("Done.");
    },
  },
};
const SCHEMA_FIXTURE = {
  description: "A fixture.",
  inputSchema: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    $defs: { address: { type: "object", properties: { city: { type: "string" } } } },
    properties: { address: { $ref: "#/$defs/address" } },
    additionalProperties: false,
  },
};

/** The suite cannot send a token. This adds one, and passes on all else as it came, Host and Origin too. */
async function withToken(url, token) {
  const relay = createServer((req, res) => {
    const headers = { ...req.headers, authorization: `Bearer ${token}` };
    const onward = request(url, { method: req.method, headers }, (answer) =>
      pipeline(answer, res.writeHead(answer.statusCode, answer.headers), () => {}),
    );
    pipeline(req, onward, () => {});
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void relay.close().closeAllConnections());
  return `http://127.0.0.1:${relay.address().port}/mcp`;
}

/** Each scenario's checks. The suite exits with 1, since it also runs those that do not apply. */
async function runSuite(url) {
  const folder = temporaryFolder();
  const args = [SUITE, "server", "--url", url, "--suite", "all", "--output-dir", folder];
  await new Promise((done) => {
    const child = execFile(findProgram("node22"), args, { env: {} }, done);
    onTestFinished(() => void child.kill());
  });
  return readdirSync(folder).map((name) => ({
    scenario: name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
    checks: JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")),
  }));
}

/** The scenarios that the manual names between two headings. A `*` stands for any ending. */
function namedUnder(heading) {
  const section = MANUAL.split(`### ${heading}\n`)[1].split("\n#")[0];
  const names = [...section.matchAll(/`([a-z0-9*-]+)`/g)].map(([, name]) => name.replace("*", ".*"));
  return (scenario) => names.some((name) => new RegExp(`^${name}$`).test(scenario));
}

test.runIf(has("node22"))(
  "the scenarios that the manual says pass do, and it accounts for all others",
  async () => {
    const world = await createWorld();
    const upstream = await world.upstream({
      tools: { ...FIXTURES, json_schema_2020_12_tool: SCHEMA_FIXTURE },
    });
    const [connector, review] = governing(upstream);
    for (const tool of Object.values(review.spec.tools)) tool.accept = ["text", "image", "audio"];
    await world.apply(connector, review, grant("all", { tools: Object.keys(upstream.tools) }));
    const broker = await world.start("broker");
    const { token } = await world.admin("key_create", { subject: "suite", groups: ["payments"] });

    const results = await runSuite(await withToken(`${broker.url}/mcp/tracker`, token));

    const [isClaimed, isExcused] = [
      namedUnder("Scenarios that pass"),
      namedUnder("Scenarios that do not apply"),
    ];
    const claimed = results.filter(({ scenario }) => isClaimed(scenario));
    expect(claimed).toHaveLength(12);
    for (const { scenario, checks } of claimed)
      expect([...new Set(checks.map((check) => check.errorMessage ?? check.status))], scenario).toEqual([
        "SUCCESS",
      ]);
    expect(results.filter(({ scenario }) => isClaimed(scenario) === isExcused(scenario))).toEqual([]);
    // A refusal would satisfy the scenarios for text and for errors.
    const completed = await world.receipts({ outcome: "completed" });
    expect(completed.map(({ tool }) => tool).sort()).toEqual(Object.keys(FIXTURES).sort());
  },
);
