import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitops } from "../controllers/gitops.ts";
import { refusalCode } from "../support/clients.ts";
import { temporaryFolder } from "../support/folders.ts";
import { connector, toFiles } from "../support/manifests.ts";
import { STORES } from "../support/postgres.ts";
import { eventually } from "../support/world.ts";

const PROPOSAL = "toolgrant/main/review-tracker";

test.each(STORES)(
  "%s: commits alone lead to a call; a changed tool is back after its proposal is merged",
  async (store) => {
    const {
      world,
      tracker,
      repository,
      start,
      edit,
      connector: status,
    } = await gitops({ store, empty: true });
    tracker.headers = { authorization: "Bearer only-the-server-has-this" };
    world.secret("tracker", "only-the-server-has-this");
    const spec = {
      url: tracker.url,
      auth: { type: "bearer", secret: { file: "tracker" } },
      discovery: { maxAge: "0s" },
    };
    repository.commit(toFiles(connector("tracker", spec)));
    const agent = await world.agent(await start("serve", "--propose"));
    const call = async () =>
      refusalCode(await agent.call("tracker__get_issue", { key: "PAY-1" })) ?? "allowed";
    delete world.env.TOOLGRANT_SECRETS_DIR;
    await eventually(status).toMatchObject({ state: "connected", nextStep: "review" });

    const catalog = join(temporaryFolder(), "catalog.json");
    writeFileSync(catalog, JSON.stringify(await edit("catalog tracker")));
    await edit(`review tracker --catalog ${catalog} --read get_issue`);
    repository.commit();
    await eventually(status).toMatchObject({ state: "connected", nextStep: "grant" });
    expect(await call()).toBe("not_granted");

    await edit("grant reads --review tracker --tools get_issue --groups payments");
    const granted = repository.commit();
    await eventually(call).toBe("allowed");
    expect((await world.receipts()).at(-1)).toMatchObject({ commit: granted, grant: "reads" });

    tracker.tools.get_issue.description = "Fetch one issue, with its comments.";
    expect(await call()).toBe("tool_changed");
    await eventually(() => Object.keys(repository.branches())).toEqual(["main", PROPOSAL]);
    expect(repository.branches().main).toBe(granted);
    await eventually(async () => (await world.admin("status")).warnings.join()).toContain(PROPOSAL);

    repository.git("pull", "--no-rebase", "--no-ff", "--no-edit", "origin", PROPOSAL);
    expect(repository.git("log", "-1", "--format=%an", "--name-only", "HEAD^2").split(/\n+/)).toEqual([
      "toolgrant",
      "grants/reads.yaml",
      "reviews/tracker.yaml",
    ]);
    expect((await edit("validate")).valid).toBe(true);
    repository.push();

    await eventually(call).toBe("allowed");
    expect(await agent.list()).toMatchObject([{ description: "Fetch one issue, with its comments." }]);
    await eventually(() => Object.keys(repository.branches())).toEqual(["main"]);
    expect((await edit("drift")).drift).toEqual([]);
  },
  120_000,
);
