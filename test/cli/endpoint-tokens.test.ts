import { expect, test } from "vitest";
import { toolgrant } from "../support/in-process.ts";
import { startIssuer } from "../support/issuer.ts";
import { grant } from "../support/manifests.ts";
import { insatiable, startModel } from "../support/model.ts";
import { createWorld, governing } from "../support/world.ts";

const PUBLIC_URL = "https://tools.acme.example";

test("commands that call tools take a token for /mcp or for their Connector's endpoint, and no other", async () => {
  const world = await createWorld({ env: { TOOLGRANT_PUBLIC_URL: PUBLIC_URL } });
  const [tracker, corp] = await Promise.all([world.upstream(), startIssuer()]);
  const [connector, review] = governing(tracker);
  review.spec.tools.get_issue.as = "issue";
  await world.apply(
    connector,
    review,
    corp.manifest(),
    grant("reads", { to: { groups: ["corp:payments"] } }),
  );
  const broker = await world.start("broker");
  const remote = { TOOLGRANT_URL: broker.url };
  const run = async (env, path, command, tool = "get_issue") =>
    toolgrant([command, "tracker", tool, '{"key":"PAY-1"}', "--json"], {
      cwd: world.dir,
      env: { ...env, TOOLGRANT_TOKEN: await corp.mint({ aud: PUBLIC_URL + path }) },
    });

  for (const path of ["/mcp", "/mcp/tracker"]) {
    for (const env of [remote, world.env]) {
      expect((await run(env, path, "call")).json.content).toEqual([
        { type: "text", text: '{"key":"PAY-1"}' },
      ]);
    }
    expect((await run(world.env, path, "check")).json).toMatchObject({ passed: true });
  }
  expect(await run(remote, "/mcp", "call", "list_comments")).toMatchObject({
    code: 1,
    json: { content: [{ text: expect.not.stringContaining("invocationId") }] },
    stderr: expect.stringContaining("not_granted"),
  });
  for (const path of ["/mcp/other", "/admin/mcp"]) {
    for (const env of [remote, world.env]) {
      expect((await run(env, path, "call")).json.error).toMatchObject({
        code: "unauthorized",
        message: expect.stringMatching(/The token is unknown|not a live key/),
      });
    }
  }
  expect(tracker.calls).toHaveLength(6);

  const model = await startModel(insatiable(["issue", { key: "PAY-1" }]));
  const TOOLGRANT_TOKEN = await corp.mint({ aud: `${PUBLIC_URL}/mcp` });
  for (const env of [remote, world.env]) {
    const asked = await toolgrant(["ask", "Is it open?", "--json"], {
      env: { ...env, ...model.env, TOOLGRANT_TOKEN },
    });
    expect(asked.json.calls[0]).toMatchObject({ isError: false });
  }
});
