import { expect, test } from "vitest";
import { runBuilt } from "../support/cli.ts";
import { CLIENTS, refusalCode } from "../support/clients.ts";
import { grant } from "../support/manifests.ts";
import { STORES } from "../support/postgres.ts";
import { createWorld, eventually, governing } from "../support/world.ts";

const TOKEN = "canary-4f1d9c2e7ab3";

test.each(STORES)(
  "%s: from an empty directory to a governed call, with serve running",
  async (store) => {
    const world = await createWorld({ store, migrated: false });
    const tracker = await world.upstream({ headers: { authorization: `Bearer ${TOKEN}` } });
    world.secret("tracker", TOKEN);
    const server = await world.start("serve");
    const json = (command) => world.json(...command.split(" "));

    await json("init");
    await json(`connect tracker --url ${tracker.url} --secret-file tracker --enable --yes`);
    await json("review tracker --read get_issue --write create_issue --yes");
    await json("grant reads --review tracker --tools get_issue --groups payments");
    expect((await json("plan")).changes.map(({ action, kind }) => `${action} ${kind}`)).toEqual([
      "create Connector",
      "create Review",
      "create Grant",
    ]);
    await json("apply --yes");
    const key = await json("key create --subject ana --groups payments");

    for (const client of CLIENTS) {
      const agent = await world.agent(server, { key, ...client });
      expect(await agent.names()).toEqual(["tracker__get_issue"]);
      expect((await agent.call("tracker__get_issue", { key: "PAY-1" })).content[0].text).toBe(
        '{"key":"PAY-1"}',
      );
      expect(refusalCode(await agent.call("tracker__create_issue", { title: "x" }))).toBe("not_granted");
    }
    const called = await runBuilt(["call", "tracker", "get_issue", '{"key":"PAY-2"}'], {
      env: { ...world.env, TOOLGRANT_TOKEN: key.token },
    });
    expect(called).toMatchObject({ code: 0, stdout: '{"key":"PAY-2"}\n' });
    expect(tracker.calls.map(({ name }) => name)).toEqual(Array(4).fill("get_issue"));

    const { calls } = await json("calls list --outcome completed");
    expect(calls).toHaveLength(4);
    expect(await json(`calls show ${calls[0].invocationId}`)).toEqual(calls[0]);
    expect((await json("plan --detailed-exitcode")).changes).toEqual([]);
    expect((await json("drift --discover")).drift).toEqual([]);
    expect(await json("catalog")).toMatchObject({ connectors: [{ state: "connected", nextStep: null }] });
    expect(await json("migrate")).toEqual({ from: 3, to: 3 });
    expect(await server.stop()).toBe(0);
    expect((await json("key list")).keys).toMatchObject([{ id: key.id, state: "active" }]);
  },
  120_000,
);

test.each(STORES)(
  "%s: serve --dir enforces a saved file, and keeps its state through a broken one",
  async (store) => {
    const world = await createWorld({ store });
    const tracker = await world.upstream();
    world.put(...governing(tracker), grant("reads"));
    const server = await world.start("serve", "--dir", ".", "--interval", "1h");
    const agent = await world.agent(server);
    await eventually(agent.names).toEqual(["tracker__get_issue"]);

    world.put(grant("more", { tools: ["list_comments"] }));
    await eventually(agent.names).toEqual(["tracker__get_issue", "tracker__list_comments"]);

    world.write({ "grants/more.yaml": "a stray line\n" });
    await eventually(async () => (await world.admin("status")).problem?.code).toBe("invalid_revision");
    expect(await agent.names()).toHaveLength(2);

    world.write({ "grants/more.yaml": null });
    await eventually(agent.names).toEqual(["tracker__get_issue"]);
  },
);
