import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkDelivery } from "../../src/cli/doctor/sinks.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { toolgrant } from "../support/in-process.ts";
import { connector, sink, toFiles } from "../support/manifests.ts";
import { hasPostgres } from "../support/postgres.ts";
import { runSql } from "../support/postgres-server.ts";
import { startCompany } from "../support/sign-in.ts";
import { startReceiver } from "../support/sinks.ts";
import { createWorld, eventually, governing } from "../support/world.ts";

const AUTH = { type: "bearer", secret: { file: "tracker" } };

async function doctor(env, ...args) {
  const { code, json } = await toolgrant(["doctor", ...args, "--json"], { env, cwd: temporaryFolder() });
  expect(code).toBe(json.healthy ? 0 : 1);
  const of = (status) =>
    json.checks
      .filter((check) => check.status === status)
      .map((check) => `${check.area}: ${check.message} ${check.hint}`);
  return {
    errors: of("error"),
    warnings: of("warning").join("\n"),
    areas: json.checks.map(({ area }) => area),
  };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("on a new machine it makes nothing, and notices a mistyped setting", async () => {
  const home = temporaryFolder();

  const { errors, warnings } = await doctor({
    TOOLGRANT_HOME: home,
    TOOLGRANT_DATABSE_URL: "postgres://a:hunter2@b",
  });

  expect([errors, readdirSync(home)]).toEqual([[], []]);
  expect(warnings).toMatch(/Did you mean "TOOLGRANT_DATABASE_URL".*has no manifests/s);
  expect(warnings).not.toContain("hunter2");
});

test("it names the settings for proxies and traces that cannot be used", async () => {
  const { errors, warnings } = await doctor({
    TOOLGRANT_HOME: temporaryFolder(),
    TOOLGRANT_TRUSTED_PROXIES: "ten",
    OTEL_EXPORTER_OTLP_ENDPOINT: "not a URL",
  });
  expect(errors).toEqual(matching(/^settings: TOOLGRANT_TRUSTED_PROXIES/));
  expect(warnings).toContain("Calls are not traced. OTEL_EXPORTER_OTLP_ENDPOINT");
});

test("it warns of a Sink that is over five minutes behind", () => {
  const lagging = (lagSeconds) =>
    checkDelivery({
      sinks: [{ name: "siem", state: "delivering", lagSeconds, lagEvents: 9, delivered: 3, skipped: 1 }],
    });
  expect(lagging(300)).toEqual([{ status: "ok", message: "siem: It has taken 3 records, and refused 1." }]);
  expect(lagging(600)).toMatchObject([
    { status: "warning", message: expect.stringContaining("behind by 10m") },
  ]);
});

describe.runIf(hasPostgres)("on PostgreSQL", () => {
  test("it reports every broken part in one run, each with its fix", async () => {
    const world = await createWorld();
    const tracker = await world.upstream({ headers: { authorization: "Bearer s3cret" } });
    world.secret("tracker", "s3cret");
    await world.apply(...governing(tracker, { connector: { auth: AUTH } }));
    expect((await doctor(world.env, "-C", world.dir)).errors).toEqual([]);

    writeFileSync(world.env.TOOLGRANT_KEY_FILE, randomBytes(32).toString("base64"));
    chmodSync(join(world.env.TOOLGRANT_SECRETS_DIR, "tracker"), 0o644);
    world.write({ "stray.yaml": "kind: [" });
    const { errors } = await doctor({ ...world.env, TOOLGRANT_ALLOW_NETWORKS: "ten" }, "-C", world.dir);

    expect(errors).toEqual(
      matching(
        /^settings: .*"ten"/,
        /^keyring: .*Add that key/,
        /^repository: .*stray.yaml:1/,
        /^secrets: tracker: .*chmod/,
      ),
    );
  });

  test("it checks what signing in and people's connections need", async () => {
    const { world, corp, url, manifest } = await startCompany({ controllers: 0 });
    const check = (changes, ...flags) => doctor({ ...world.env, ...changes }, "-C", world.dir, ...flags);
    const sound = await check({});
    expect([sound.errors, sound.warnings.includes("sign-in")]).toEqual([[], false]);
    expect(sound.areas.filter((area) => area === "sign-in")).toHaveLength(2);

    corp.down = true;
    const broken = {
      TOOLGRANT_PUBLIC_URL: "http://tools.acme.example",
      TOOLGRANT_SECRETS_DIR: temporaryFolder(),
    };
    expect((await check({ ...broken, TOOLGRANT_KEY_FILE: "" })).errors).toEqual(
      matching(/^keyring: .*KEY_FILE/, /^sign-in: .*plain HTTP/, /^sign-in: corp: .*503/, /^secrets: corp: /),
    );
    expect((await check({ TOOLGRANT_PUBLIC_URL: "" }, "--broker")).errors).toEqual(
      matching(/Issuer\/corp needs TOOLGRANT_PUBLIC_URL/),
    );

    const other = await world.upstream();
    const issuer = new URL(other.url).origin;
    const metadata = { issuer, jwks_uri: issuer };
    other.intercept((_message, _req, res) => res.end(JSON.stringify(metadata)));
    world.put(manifest({ url: issuer }));
    expect((await check({})).errors).toEqual(matching(/has no authorization_endpoint, token_endpoint\./));
    Object.assign(metadata, { authorization_endpoint: issuer, token_endpoint: issuer });
    expect((await check({})).warnings).toMatch(new RegExp(`not advertise refresh tokens.*${url}/signed-in`));

    world.put(
      manifest({ signIn: undefined }),
      connector("tracker", { auth: { type: "oauth2", per: "caller" } }),
    );
    expect((await check({ TOOLGRANT_PUBLIC_URL: "" })).errors).toContainEqual(
      expect.stringContaining("Connector/tracker needs TOOLGRANT_PUBLIC_URL"),
    );
  });

  test("it checks each Sink's secrets, origin and delivery, and sends it nothing", async () => {
    const world = await createWorld();
    const receiver = await startReceiver(() => 401);
    const check = (changes = {}) => doctor({ ...world.env, ...changes }, "-C", world.dir);
    const ofSinks = (lines) => lines.filter((line) => line.startsWith("sinks"));
    world.secret("hook", `${receiver.origin}/hunter2`);
    await world.apply(
      sink("chat", { urlSecret: { file: "hook" }, origin: receiver.origin, events: ["hold.*"] }),
    );

    const idle = await check();
    expect(idle.errors).toEqual([]);
    expect(ofSinks(idle.warnings.split("\n"))).toEqual(matching(/PUBLIC_URL is not set/, /No controller/));
    world.secret("hook", "https://elsewhere.example/hunter2");
    const { errors } = await check({ TOOLGRANT_ALLOW_NETWORKS: "" });
    expect(errors).toEqual(
      matching(/^sinks: chat: .*"hook".* does not hold a URL/, /^sinks: chat: .*ALLOW_NETWORKS=127.0.0.1/),
    );
    expect([errors.join().includes("hunter2"), receiver.requests]).toEqual([false, []]);

    world.secret("hook", `${receiver.origin}/hunter2`);
    const controller = await world.start("serve");
    await world.admin("revoke", { target: "subject/ana", reason: "So that there is a record." });
    const failing = matching(/^sinks: chat: It is failing.*HTTP 401.*sinks test chat/);
    await eventually(async () => (await check()).errors).toEqual(failing);
    const { token } = await world.admin("key_create", { subject: "root", admin: true });
    expect((await doctor({ TOOLGRANT_URL: controller.url, TOOLGRANT_TOKEN: token })).errors).toEqual(failing);

    receiver.answer = () => 200;
    await world.admin("sink_test", { name: "chat" });
    await eventually(() => receiver.records("hold.placed")).toHaveLength(1);
    const sound = await check({ TOOLGRANT_PUBLIC_URL: "https://tools.acme.example" });
    expect(ofSinks([...sound.errors, ...sound.warnings.split("\n")])).toEqual([]);
  });

  test("it migrates nothing, and names a schema that is too new or a database that is not there", async () => {
    const { env } = await createWorld({ migrated: false });
    const url = env.TOOLGRANT_DATABASE_URL;

    expect((await doctor(env, "--broker")).warnings).toMatch(/fsync is off.*version 0.*toolgrant migrate/s);
    expect(await runSql(url, "select from pg_tables where schemaname = 'public'")).toEqual([]);

    await runSql(url, "create table toolgrant_schema as select 99 as version");
    expect((await doctor(env, "--broker")).errors).toEqual(matching(/version 99.*Upgrade toolgrant/));
    const missing = await doctor({ ...env, TOOLGRANT_DATABASE_URL: `${url}x` }, "--broker");
    expect(missing.errors).toEqual(matching(/^database: .*createdb/));
  });

  test("it checks the privileges of a role, and fetches a repository as a controller would", async () => {
    const world = await createWorld();
    const [broker, controller] = await Promise.all(["broker", "controller"].map(world.envOf));
    const repository = createRepository(temporaryFolder());
    repository.commit(toFiles(connector("tracker", { auth: AUTH })));

    const asBroker = await doctor(broker, "--broker");
    expect([asBroker.errors, asBroker.warnings.includes("role"), asBroker.areas.at(-1)]).toEqual([
      [],
      false,
      "keyring",
    ]);
    expect((await doctor(controller, "--broker")).warnings).toContain("may do more than a broker needs");
    expect((await doctor(broker, "--repo", repository.url)).errors).toEqual(
      matching(/lacks a controller's rights/, /^secrets: tracker/),
    );
    expect((await doctor(controller, "--repo", repository.url, "--branch", "mian")).errors).toEqual(
      matching(/^repository: .*no branch "mian"/),
    );
  });
});
