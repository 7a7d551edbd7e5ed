import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { gitops } from "../controllers/gitops.ts";
import { grant, sink, toFiles } from "../support/manifests.ts";
import { has } from "../support/programs.ts";
import { startReceiver } from "../support/sinks.ts";
import { eventually } from "../support/world.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("metrics tell of syncs, drift and calls, with no label that a caller chose", async () => {
  const { world, tracker, repository, start } = await gitops();
  repository.commit(toFiles(grant("soon", { expires: new Date(Date.now() + 86_400_000).toISOString() })));
  repository.commit(toFiles(sink("siem", { url: (await startReceiver()).url })));
  const server = await start("serve");
  const agent = await world.agent(server);
  await eventually(agent.names).toHaveLength(1);
  await agent.call("tracker__get_issue", { key: "A" });
  await agent.call("invented__by-the-caller");
  tracker.tools.get_issue.description = "Changed.";
  await world.admin("drift", { discover: true });
  repository.commit({ "broken.yaml": "kind: [" });
  await eventually(server.metrics).toContain('toolgrant_sync_failures_total{reason="invalid_revision"} 1');

  const metrics = await server.metrics();

  expect(metrics.split("\n")).toEqual(
    expect.arrayContaining([
      'toolgrant_calls_total{connector="tracker",outcome="completed",code=""} 1',
      'toolgrant_calls_total{connector="",outcome="denied",code="not_granted"} 1',
      'toolgrant_call_duration_seconds_count{connector="tracker"} 1',
      'toolgrant_quarantined_tools{connector="tracker"} 1',
      'toolgrant_drift{type="upstream"} 1',
      'toolgrant_drift{type="git"} 1',
      "toolgrant_grants_expiring 1",
      "toolgrant_sync_stalled 1",
      expect.stringMatching(/^toolgrant_sync_age_seconds \d/),
    ]),
  );
  expect(metrics).not.toMatch(/invented|"ana"/);

  const alerts = parse(read("config-examples/prometheus/alerts.yml")).groups[0].rules;
  for (const name of alerts.flatMap(({ expr }) => expr.match(/toolgrant_\w+/g))) {
    expect(metrics).toMatch(new RegExp(`^${name}[ {]`, "m"));
  }
});

test.runIf(has("promtool"))(
  "Prometheus takes the example alerts, and those for Sinks fire when they should",
  () => {
    const cwd = new URL("../../config-examples/prometheus", import.meta.url);

    expect(String(execFileSync("promtool", ["test", "rules", "alerts.test.yml"], { cwd }))).toContain(
      "SUCCESS",
    );
  },
);
