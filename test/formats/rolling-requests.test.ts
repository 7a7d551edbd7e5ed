import { expect, onTestFinished, test } from "vitest";
import { toolPins } from "../../src/core/catalog/digests.ts";
import { gitops } from "../controllers/gitops.ts";
import { runBuilt } from "../support/cli.ts";
import { compiled } from "../support/compiled.ts";
import { startDaemon } from "../support/daemon.ts";
import { grant, toFiles } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { onRequestGrant } from "../support/requests.ts";
import { callAs, invokeAs } from "../support/runs.ts";
import { eventually, governing } from "../support/world.ts";
import { buildRelease, hasHistory, RELEASES } from "./releases.ts";

const BOUNDARY = {
  apiVersion: "toolgrant/v1",
  kind: "Boundary",
  metadata: { name: "payments" },
  spec: {
    paths: ["grants/"],
    ceilings: [
      { review: "tracker", tools: ["get_issue", "list_comments", "create_issue"], to: { everyone: true } },
    ],
  },
};

test.runIf(hasPostgres && hasHistory).for(RELEASES)(
  "the release with schema $schema grants nothing by onRequest or a stale pin, sees no request, and revives none",
  { timeout: 300_000 },
  async ({ commit }) => {
    const { world, tracker, repository, start, applied } = await gitops({ spawn: true });
    const bin = buildRelease(commit);
    async function startOld(role, ...flags) {
      const daemon = await startDaemon([role, ...flags], { bin, env: await world.envOf(role) });
      onTestFinished(() => daemon.stop("SIGKILL"));
      return daemon;
    }
    const oldCommand = (command, { token } = {}) =>
      runBuilt(command.split(" "), { bin, env: { ...world.env, ...(token && { TOOLGRANT_TOKEN: token }) } });
    const commitAndWait = async (files) => eventually(applied).toBe(repository.commit(files));

    const review = compiled(...governing(tracker)).objects.find(({ manifest }) => manifest.kind === "Review");
    const pins = { list_comments: toolPins(review.manifest).get("get_issue") };
    const added = toFiles(BOUNDARY, onRequestGrant(), grant("stale", { tools: ["list_comments"], pins }));
    let controller = await start("controller");
    await commitAndWait(added);
    const [old, next] = [await startOld("broker"), await world.start("broker")];
    const key = (subject, group) => world.admin("key_create", { subject, groups: [group] });
    const [ana, lee] = [await key("ana", "payments"), await key("lee", "leads")];
    let serial = 0;
    async function codes(tool) {
      const args = () => ({ key: "PAY-1", ...(tool === "create_issue" && { title: `${serial++}` }) });
      return [(await callAs(old, ana, tool, args())).code, (await callAs(next, ana, tool, args())).code];
    }
    const ask = () => invokeAs(world, ana, "approvals_request", { grant: "writes", reason: "INC-7" });
    const approve = ({ id }) => invokeAs(world, lee, "approvals_approve", { id });

    await eventually(() => codes("get_issue")).toEqual(["ok", "ok"]);
    expect(await codes("list_comments")).toEqual(["not_granted", "not_granted"]);
    expect(await codes("create_issue")).toEqual(["not_granted", "request_required"]);

    const request = await ask();
    for (const holder of [undefined, lee])
      expect((await oldCommand("approvals list --json", holder)).json.approvals).toEqual([]);
    expect((await oldCommand(`approvals approve ${request.id}`, lee)).stderr).toContain(
      "You have no approval",
    );
    await approve(request);
    expect(await codes("create_issue")).toEqual(["not_granted", "ok"]);
    expect((await oldCommand("access --subject ana --json")).json.access.map(({ tool }) => tool)).toEqual([
      "get_issue",
    ]);

    // A hold that the old release places ends the request too.
    for (const command of ["revoke grant/writes --reason Test", "restore grant/writes --reason Test"])
      expect((await oldCommand(command)).code).toBe(0);
    expect(await codes("create_issue")).toEqual(["not_granted", "request_required"]);

    // The old controller stalls on the new fields. It then applies their removal, and knows of no request to end.
    await approve(await ask());
    await controller.stop();
    controller = await startOld("controller", "--repo", repository.url, "--interval", "100ms");
    const stalled = repository.commit({ "README.md": "Anything" });
    await eventually(() => world.admin("status")).toMatchObject({
      attemptedRevision: stalled,
      problem: { code: "invalid_revision" },
    });
    expect(await codes("get_issue")).toEqual(["ok", "ok"]);
    await commitAndWait(Object.fromEntries(Object.keys(added).map((file) => [file, null])));
    await controller.stop();
    await start("controller");
    await commitAndWait(added);
    expect(await codes("create_issue")).toEqual(["not_granted", "request_required"]);

    expect(tracker.calls.filter(({ name }) => name !== "get_issue")).toHaveLength(1);
    for (const command of ["audit verify", "history", "calls list", "catalog"])
      expect((await oldCommand(command)).code, command).toBe(0);
  },
);
