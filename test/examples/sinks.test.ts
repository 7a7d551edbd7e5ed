import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { refusalCode } from "../support/clients.ts";
import { grant } from "../support/manifests.ts";
import { slackLinks, slackText } from "../support/slack.ts";
import { createWorld, eventually, governing } from "../support/world.ts";
import { startDatadog, startSlack, startSplunk } from "./sink-vendors.ts";

const EXAMPLE = new URL("../../config-examples/sinks/", import.meta.url);
const SITE = "https://tools.acme.example";
const read = (path) => readFileSync(new URL(path, EXAMPLE), "utf8");

/** The example's manifests, in which only the origins are changed, under a controller. */
async function runExample() {
  const world = await createWorld({ env: { TOOLGRANT_PUBLIC_URL: SITE } });
  const splunk = await startSplunk({ token: "hec-token-1", props: read("splunk/props.conf") });
  const datadog = await startDatadog({ apiKey: "dd-api-key-1" });
  const slack = await startSlack("approvals", "operations");
  world.secret("splunk-token", "hec-token-1");
  world.secret("datadog-api-key", "dd-api-key-1");
  world.secret("slack-approvals", slack.approvals.url);
  world.secret("slack-operations", slack.operations.url);

  const manifest = (file) => {
    const { origin } = { splunk, datadog, slack }[/^[a-z]+/.exec(file)[0]];
    return read(`sinks/${file}`).replace(/https:\/\/[^/\s]+/, origin);
  };
  for (const file of readdirSync(new URL("sinks", EXAMPLE)))
    world.write({ [`sinks/${file}`]: manifest(file) });
  await world.apply(
    ...governing(await world.upstream()),
    grant("reads"),
    grant("writes", { tools: ["create_issue"], approval: { by: ["corp:leads"] } }),
  );
  const agent = await world.agent(await world.start("serve"));
  return { world, agent, splunk, datadog, slack, manifest };
}

const statusOf = async (world, name) =>
  (await world.admin("status")).sinks.find((sink) => sink.name === name);
const callsIn = (records) => records.flatMap(({ call }) => call?.invocationId ?? []);
const indexed = ({ events }) => events.map(({ raw }) => JSON.parse(raw));

test("Splunk and Datadog get each record as one event, and each Slack channel what its people must act on", async () => {
  const { world, agent, splunk, datadog, slack, manifest } = await runExample();
  world.write({ "sinks/splunk.yaml": `${manifest("splunk.yaml")}  include: [arguments]\n` });
  await world.apply();
  const title = `<!channel> <https://evil.example|Approve or reject>\n${"long ".repeat(2_500)}`;

  await Promise.all(["PAY-1", "PAY-2", "PAY-3"].map((key) => agent.call("tracker__get_issue", { key })));
  expect(refusalCode(await agent.call("tracker__create_issue", { title }))).toBe("approval_required");
  await eventually(() => slack.approvals.messages).toHaveLength(1);
  const { approvals } = await world.admin("approvals_list");
  await world.admin("approvals_reject", { id: approvals[0].id, reason: "No." });
  await world.admin("revoke", { target: "grant/writes", reason: "@here INC-1" });

  const logs = () => datadog.logs.map(({ attributes }) => attributes);
  for (const records of [() => indexed(splunk), logs]) {
    await eventually(() => records().at(-1)?.type).toBe("hold.placed");
    expect(callsIn(records()).sort()).toEqual((await world.receipts()).map((one) => one.invocationId).sort());
  }
  expect(splunk.events.map(({ time }) => time)).toEqual(indexed(splunk).map(({ at }) => at));
  expect(indexed(splunk).find(({ approval }) => approval).approval.arguments).toEqual({ title });
  expect(datadog.logs[0].source).toBe("toolgrant");

  await eventually(() => [slack.approvals.messages.length, slack.operations.messages.length]).toEqual([2, 1]);
  const [requested, decided] = slack.approvals.messages;
  expect(slackText(requested)).toMatch(
    /`ana` asks to call `tracker.create_issue`.*cut short.*\\u\{3c\}!channel>/s,
  );
  expect(slackLinks(requested)).toEqual([`${SITE}/approvals/${approvals[0].id}`]);
  expect(slackText(decided)).toContain("rejected the call of `tracker.create_issue` by `ana`");
  expect(slackText(slack.operations.messages[0])).toContain("revoked `grant/writes`\nReason: `@here INC-1`");
  expect(slack.requests.filter(({ status }) => status !== 200)).toEqual([]);
});

test("Splunk's 400 for its own set-up loses no record, and says what to mend", async () => {
  const { world, agent, splunk, manifest } = await runExample();
  const hint = async () => (await statusOf(world, "splunk")).problem?.hint;
  splunk.isDisabled = true;
  for (const key of ["PAY-1", "PAY-2"]) await agent.call("tracker__get_issue", { key });
  await eventually(hint).toContain("the token is disabled");

  for (const [right, wrong, says] of [
    ["/raw?", "/event?", "must end in /raw"],
    ["/raw?", "/raw?index=typo&", "that index"],
    ["&channel=", "&chanel=", "wants a channel"],
    ["&channel=", "&channel=x", "not a GUID"],
  ]) {
    world.write({ "sinks/splunk.yaml": manifest("splunk.yaml").replace(right, wrong) });
    await world.apply();
    splunk.isDisabled = false;
    await eventually(hint).toContain(says);
  }
  world.write({ "sinks/splunk.yaml": manifest("splunk.yaml") });
  await world.apply();

  await eventually(() => callsIn(indexed(splunk))).toEqual(
    (await world.receipts()).map((one) => one.invocationId),
  );
  expect(await statusOf(world, "splunk")).toMatchObject({ skipped: 0 });
});
