import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { connector, grant, toFiles } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { findProgram } from "../support/programs.ts";
import { eventually } from "../support/world.ts";
import { gitops } from "./gitops.ts";

const leads = async (daemon) => (await daemon.metrics()).includes("\ntoolgrant_leader 1\n");
const grantsOf = async (world) => (await world.admin("access")).access.map((row) => row.grant).sort();

/** Makes every write to a table wait, until the function that it gives is called. */
async function lockTable(world, table) {
  const client = new pg.Client(world.env.TOOLGRANT_DATABASE_URL).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`begin; lock table ${table} in share mode`);
  return () => client.query("rollback");
}

const waiting = async (world) =>
  (
    await world.sql(
      "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'",
    )
  ).length;

describe.runIf(hasPostgres)("two controllers on one database", () => {
  test("kill -9 in the middle of an apply leaves the old generation, and the standby applies the new", async () => {
    const { world, repository, start, applied } = await gitops({ spawn: true });
    const leader = await start("controller");
    const standby = await start("controller");
    const old = await applied();
    expect([await leads(leader), await leads(standby)]).toEqual([true, false]);

    // An apply writes this table last, after the head and the objects.
    const unlock = await lockTable(world, "generations");
    const next = repository.commit({ "grants/reads.yaml": null, ...toFiles(grant("a"), grant("b")) });
    await eventually(() => waiting(world)).toBe(1);
    await world.admin("revoke", { target: "subject/eve", reason: "A hold never waits on an apply." });
    await leader.stop("SIGKILL");
    const [{ remaining }] = await world.sql(
      "select extract(epoch from expires_at - now())::int as remaining from leases",
    );
    await unlock();

    expect([await applied(), await grantsOf(world)]).toEqual([old, ["reads"]]);
    expect(remaining).toBeLessThanOrEqual(8);
    await eventually(applied).toBe(next);
    expect(await grantsOf(world)).toEqual(["a", "b"]);
    expect((await world.admin("history")).generations).toHaveLength(2);
  });

  test("a leader that is paused holding an older commit cannot apply it when it wakes", async () => {
    const { world, repository, start, applied } = await gitops({ spawn: true });
    // A git that, once armed, stops its controller as that reads a commit which it has already trusted.
    const bin = temporaryFolder();
    const [armed, paused] = [join(bin, "armed"), join(bin, "paused")];
    const script = `case "$*" in *ls-tree*) [ -e ${armed} ] && kill -STOP $PPID && mv ${armed} ${paused};; esac`;
    writeFileSync(join(bin, "git"), `#!/bin/sh\n${script}\nexec ${findProgram("git")} "$@"\n`, {
      mode: 0o755,
    });
    world.env.PATH = `${bin}:${process.env.PATH}`;
    const leader = await start("controller");
    delete world.env.PATH;
    const standby = await start("controller");

    writeFileSync(armed, "");
    const wide = repository.commit(toFiles(grant("wide")));
    await eventually(() => existsSync(paused) && readFileSync(paused, "utf8")).toBe("");
    const narrow = repository.commit({ "grants/wide.yaml": null, ...toFiles(grant("other")) });
    await eventually(applied).toBe(narrow);
    await standby.stop();

    leader.child.kill("SIGCONT");
    expect((await world.run("sync", "--wait")).code).toBe(0);

    expect(await grantsOf(world)).toEqual(["other", "reads"]);
    expect((await world.admin("history")).generations.map(({ revision }) => revision)).not.toContain(wide);
  });

  test("the source that applied owns the database until another takes over", async () => {
    const { world, repository, start, applied } = await gitops();
    const first = await start("controller");
    repository.git("switch", "--create", "next");
    const next = repository.commit(toFiles(grant("more")));
    const byHand = (...flags) => world.run("-C", repository.dir, "apply", "--yes", "--json", ...flags);

    expect((await byHand()).json.error.code).toBe("source_owned");
    await expect(start("controller", "--branch", "next")).rejects.toThrow("--take-over");
    await expect(world.start("controller", "--dir", repository.dir)).rejects.toThrow("--take-over");

    await expect(start("controller", "--branch", "nxet", "--take-over")).rejects.toThrow("no branch");
    expect((await world.admin("applied")).owner).toBe(`${repository.url}#main`);

    await start("controller", "--branch", "next", "--take-over");
    await eventually(applied).toBe(next);
    await eventually(() => leads(first)).toBe(false);
    expect((await world.admin("status")).source).toBe(`${repository.url}#next`);
  });

  test("a watched directory gives way to a repository that takes over, and says that it undoes an apply", async () => {
    const { world, repository, start, applied } = await gitops();
    world.put(connector("wiki", { enabled: false }));
    await world.start("controller", "--dir", ".");
    expect((await world.run("-C", repository.dir, "apply", "--yes", "--allow-prune")).stderr).toContain(
      "will undo",
    );
    const waiting = await start("controller");
    await eventually(() => waiting.output).toContain("follows another source");
    await waiting.stop();

    await start("controller", "--take-over");

    await eventually(applied).toBe(repository.commit(toFiles(grant("more"))));
  });
});
