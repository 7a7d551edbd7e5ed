// The `schema-*` folders are databases as releases wrote them. Never change or remove one.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { encryptionContext } from "../../src/control/credentials/encryption.ts";
import { withoutToken } from "../../src/core/text/tokens.ts";
import { readEncryptedValues } from "../../src/io/postgres/tables/credentials.ts";
import { hasPostgres } from "../support/postgres.ts";
import { runSql } from "../support/postgres-server.ts";
import { createWorld } from "../support/world.ts";
import { SECRET } from "./contents.ts";

const FORMATS = readdirSync(new URL(".", import.meta.url)).filter((name) => name.startsWith("schema-"));
const read = (format, file) => readFileSync(new URL(`${format}/${file}`, import.meta.url), "utf8");
/** A key's state depends on today's date. */
const timeless = (name, value) => (name === "state" && value === "active" ? expect.any(String) : value);

test("the embedded database is still PostgreSQL 19, whose files those of no other major version open", async () => {
  const world = await createWorld({ store: "embedded" });

  expect(await world.sql("show server_version")).toEqual([
    { server_version: expect.stringMatching(/^19\./) },
  ]);
});

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  test("today's schema has a saved database, and no migration was edited since", async () => {
    const applied = await (await createWorld()).sql("select md5 from toolgrant_schema where version > 0");
    const dump = read(`schema-${applied.length}`, "dump.sql");

    expect(applied.filter(({ md5 }) => !dump.includes(`'${md5}'`))).toEqual([]);
  });

  test("schema 3 lets a limited role write a call's key, and takes earlier lost reads off the queue", async () => {
    // The limited roles exist once a migrated database has been made.
    await createWorld();
    const world = await createWorld({ migrated: false });
    const url = world.env.TOOLGRANT_DATABASE_URL;
    await runSql(url, read("schema-2-692ac39", "dump.sql"));
    await runSql(
      url,
      `grant insert (subject) on events to test_broker;
       insert into open_calls (invocation, deadline)
       select invocation, now() from events where kind = 'call' and tool = 'get_issue' and outcome is null`,
    );

    const effects = async (filter) =>
      (await world.receipts({ outcome: "unresolved", ...filter })).map(({ effect }) => effect);
    expect([await effects(), await effects({ lostReads: true })]).toEqual([
      ["write"],
      ["read", "write", "read"],
    ]);
    expect(
      await world.sql(
        "select has_column_privilege(role, 'events', 'key_id', 'insert') as may from unnest('{test_broker,test_controller}'::name[]) role",
      ),
    ).toEqual([{ may: true }, { may: false }]);
  });

  test.each(FORMATS)("a database of %s opens whole", async (format) => {
    const {
      key,
      token,
      head,
      manifests,
      answers,
      exported = "",
    } = JSON.parse(read(format, "recorded.json"), timeless);
    const world = await createWorld({ migrated: false });
    await runSql(world.env.TOOLGRANT_DATABASE_URL, read(format, "dump.sql"));
    writeFileSync(world.env.TOOLGRANT_KEY_FILE, key);
    world.write(manifests);

    // An answer's `at` is when it was asked for.
    for (const [question, { at: _, ...answer }] of Object.entries(answers))
      expect(await world.json(...question.split(" ")), question).toMatchObject(answer);
    expect((await world.run("audit", "export")).stdout.slice(0, exported.length)).toBe(exported);
    const withKey = answers["calls list"].calls.filter(({ keyId }) => keyId === withoutToken(token));
    expect(withKey).not.toEqual([]);
    expect((await world.json("calls", "list", "--key", withoutToken(token))).calls).toMatchObject(withKey);
    const { db, keyring } = (await world.client()).local.control;
    const stored = await readEncryptedValues(db);
    expect(stored.map((value) => keyring.decrypt(value.sealed, encryptionContext(value)))).toEqual([SECRET]);
    expect(await world.json("plan")).toMatchObject({ changes: [], holds: [{ target: "grant/files" }] });
    expect((await world.admin("status")).connectors).toMatchObject([{ state: "connected" }]);
    expect((await world.run("audit", "verify", ...(head ? ["--head", head] : []))).code).toBe(0);

    await world.sql("update keys set expires_at = now() + interval '1 hour' where id = $1", [
      withoutToken(token),
    ]);
    const agent = await world.agent(await world.start("broker"), { key: { token } });
    expect(await agent.names()).toEqual(["tracker__get_issue"]);
  });
});
