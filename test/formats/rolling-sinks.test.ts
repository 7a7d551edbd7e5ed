import { expect, onTestFinished, test } from "vitest";
import { gitops } from "../controllers/gitops.ts";
import { runBuilt } from "../support/cli.ts";
import { startDaemon } from "../support/daemon.ts";
import { grant, sink, toFiles } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { callAs } from "../support/runs.ts";
import { startReceiver } from "../support/sinks.ts";
import { eventually, governing } from "../support/world.ts";
import { buildRelease, hasHistory, RELEASES } from "./releases.ts";

test.runIf(hasPostgres && hasHistory).for(RELEASES)(
  "the release with schema $schema works beside Sinks and their events, and its controller stalls on them and loses none",
  { timeout: 300_000 },
  async ({ commit }) => {
    const { world, tracker, repository, start, applied } = await gitops({ spawn: true });
    const bin = buildRelease(commit);
    async function startOld(role, ...flags) {
      const daemon = await startDaemon([role, ...flags], { bin, env: await world.envOf(role) });
      onTestFinished(() => daemon.stop("SIGKILL"));
      return daemon;
    }
    const oldController = () => startOld("controller", "--repo", repository.url, "--interval", "100ms");
    async function oldCommand(command) {
      const { code, stderr, stdout } = await runBuilt(command.split(" "), { bin, env: world.env });
      expect(code, `${command}: ${stderr}`).toBe(0);
      return stdout;
    }
    const status = () => world.admin("status");
    const siem = await startReceiver();
    const soon = new Date(Date.now() + 86_400_000).toISOString();
    const first = repository.commit(
      toFiles(
        ...governing(tracker, { connector: { record: ["arguments"] } }),
        grant("comments", { tools: ["list_comments"], expires: soon }),
        grant("approved", { tools: ["create_issue"], approval: { by: ["leads"] } }),
        sink("siem", { url: siem.url, include: ["arguments"] }),
      ),
    );
    let controller = await start("controller");
    await eventually(applied).toBe(first);
    const [old, next] = [await startOld("broker"), await world.start("broker")];
    const ana = await world.admin("key_create", { subject: "ana", groups: ["payments"] });
    const read = async (broker, key, tool = "get_issue") => (await callAs(broker, ana, tool, { key })).code;
    const delivered = () => siem.records("call.finished").map(({ call }) => [call.outcome, call.arguments]);

    // The old broker ignores `record`, and its calls reach the Sink like any others.
    expect([await read(old, "PAY-1"), await read(next, "PAY-2")]).toEqual(["ok", "ok"]);
    await eventually(delivered).toEqual([
      ["completed", {}],
      ["completed", { key: "PAY-2" }],
    ]);
    // Each kind of event that the old release has not heard of: an approval's, a system's, and an overdue call's.
    expect((await callAs(next, ana, "create_issue", { title: "A" })).code).toBe("approval_required");
    const dying = await world.start("broker");
    tracker.tools.list_comments.run = () => dying.stop("SIGKILL");
    await expect(read(dying, "PAY-3", "list_comments")).rejects.toThrow();
    await world.sql("update open_calls set deadline = now()");
    const kinds = async () => (await world.sql("select distinct kind from events")).map(({ kind }) => kind);
    await eventually(kinds).toEqual(expect.arrayContaining(["approval", "system", "overdue"]));
    await eventually(() => delivered().length).toBe(4);
    await controller.stop();

    // The old controller cannot read this repository. It applies nothing, and still holds what a commit deletes.
    controller = await oldController();
    const second = repository.commit({ "grants/comments.yaml": null });
    await eventually(status).toMatchObject({
      appliedRevision: first,
      attemptedRevision: second,
      problem: { code: "invalid_revision" },
      holds: [{ target: "grant/comments" }],
      sinks: [{ name: "siem" }],
    });
    expect([await read(old, "PAY-4"), await read(old, "PAY-5", "list_comments")]).toEqual(["ok", "revoked"]);
    const unsealed = "select from events where seq > (select head_seq from chain)";
    await eventually(() => world.sql(unsealed)).toEqual([]);
    for (const command of ["audit verify", "audit export", "history", "catalog"]) await oldCommand(command);
    expect(await oldCommand("calls list --outcome unresolved")).toContain("list_comments");
    expect(delivered()).toHaveLength(4);
    await controller.stop();

    controller = await start("controller");
    await eventually(applied).toBe(second);
    await eventually(() => delivered().slice(4)).toMatchObject([
      ["completed", {}],
      ["denied", {}],
    ]);
    await controller.stop();

    // A rollback whose revert is left to the old controller.
    const reverted = repository.commit({ ...toFiles(...governing(tracker)), "sinks/siem.yaml": null });
    await oldController();
    await eventually(status).toMatchObject({ appliedRevision: reverted, problem: null, sinks: [] });
    expect([await read(old, "PAY-6"), await read(next, "PAY-7")]).toEqual(["ok", "ok"]);
    expect((await world.run("audit", "verify")).code).toBe(0);
  },
);
