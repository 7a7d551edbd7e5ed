import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runBuilt } from "../support/cli.ts";
import { refusalCode } from "../support/clients.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { createWorld, eventually } from "../support/world.ts";
import { PASSWORDS, startHostedPostgres, startPgBouncer } from "./support/postgres.ts";
import { createHome } from "./support/programs.ts";

const ROLES_SQL = fileURLToPath(new URL("../../config-examples/deploy/roles.sql", import.meta.url));
const TOKEN = "tracker-token";

const urlOf = ({ port, certificate }, user, database = "toolgrant") =>
  `postgres://${user}:${PASSWORDS[user]}@127.0.0.1:${port}/${database}` +
  `?sslmode=verify-full&sslrootcert=${certificate.authorityFile}`;

/** A hosted server on which its master user has run roles.sql. */
async function serverWithRoles(version) {
  const server = await startHostedPostgres(version);
  await createHome().run(`psql --file "${ROLES_SQL}" "${urlOf(server, "master", "postgres")}"`, {
    OWNER_PASSWORD: PASSWORDS.toolgrant_owner,
    CONTROLLER_PASSWORD: PASSWORDS.toolgrant_controller,
    BROKER_PASSWORD: PASSWORDS.toolgrant_broker,
  });
  return server;
}

function migrate(endpoint, tls) {
  const roles = ["--broker-role", "toolgrant_broker", "--controller-role", "toolgrant_controller"];
  const url = urlOf(endpoint, "toolgrant_owner").replace(/\?.*/, `?${tls}`);
  return runBuilt(["migrate", ...roles], { env: { HOME: temporaryFolder(), TOOLGRANT_DATABASE_URL: url } });
}

/** An installation whose commands and controller have the controller's role, and whose broker has the broker's. */
async function worldOn(endpoint) {
  const home = temporaryFolder();
  const keyFile = join(home, "keyring");
  writeFileSync(keyFile, `${randomBytes(32).toString("base64")}\n`, { mode: 0o600 });
  const as = (role) => ({ TOOLGRANT_DATABASE_URL: urlOf(endpoint, `toolgrant_${role}`) });
  const database = { TOOLGRANT_HOME: home, TOOLGRANT_KEY_FILE: keyFile, ...as("controller") };
  const world = await createWorld({ spawn: true, database });
  return Object.assign(world, { envOf: async (role) => ({ ...world.env, ...as(role) }) });
}

test.each([
  [14, "directly"],
  [14, "through PgBouncer"],
  [18, "directly"],
  [18, "through PgBouncer"],
])("the main job on PostgreSQL %i, %s, over TLS and with no superuser", async (version, route) => {
  const server = await serverWithRoles(version);
  const endpoint = route === "directly" ? server : await startPgBouncer(server);
  const world = await worldOn(endpoint);
  const repository = createRepository(temporaryFolder());
  const json = (command) => world.json("-C", repository.dir, ...command.split(" "));
  expect((await migrate(endpoint, "sslmode=disable")).stderr).toMatch(/no encryption|SSL required/);
  // A hosting service's own URLs say only this, whoever signed the certificate.
  expect(await migrate(endpoint, "sslmode=require")).toMatchObject({ code: 0, stderr: "" });
  const tracker = await world.upstream({ headers: { authorization: `Bearer ${TOKEN}` } });
  world.secret("tracker", TOKEN);
  const broker = await world.start("broker");

  await json(`connect tracker --url ${tracker.url} --secret-file tracker --enable --yes`);
  await json("review tracker --read get_issue --write create_issue --yes");
  await json("grant reads --review tracker --tools get_issue --groups payments");
  await json("apply --yes");
  const agent = await world.agent(broker, {
    key: await json("key create --subject ana --groups payments"),
  });

  const keys = Array.from({ length: 20 }, (_, index) => `PAY-${index}`);
  const results = await Promise.all(keys.map((key) => agent.call("tracker__get_issue", { key })));
  expect(results.map(({ content }) => JSON.parse(content[0].text).key)).toEqual(keys);
  expect(refusalCode(await agent.call("tracker__create_issue", { title: "x" }))).toBe("not_granted");

  await json("grant reads --tools get_issue,create_issue");
  repository.commit();
  const controller = await world.start("controller", "--repo", repository.url);
  await eventually(agent.names).toEqual(["tracker__create_issue", "tracker__get_issue"]);
  await json("revoke grant/reads --reason drill");
  expect(refusalCode(await agent.call("tracker__get_issue", { key: "PAY-1" }))).toBe("revoked");
  expect(tracker.calls).toHaveLength(20);
  expect((await json("calls list --outcome completed")).calls).toHaveLength(20);

  await eventually(() => json("audit verify")).toMatchObject({ valid: true, unsealed: 0 });
  // An intent and an outcome for each call that was sent, and the refusals and admin events besides.
  expect((await json("audit verify")).verified).toBeGreaterThan(40);
  expect((await json("doctor")).checks.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      expect.stringContaining(`PostgreSQL ${version} answers`),
      expect.stringContaining("is encrypted, and the server is verified"),
    ]),
  );
  const logs = [...controller.logs(), ...broker.logs()];
  expect(logs.filter(({ level }) => level === "error")).toEqual([]);
});

test("PgBouncer is recognised, and a setting that cannot be pinned through it stops a broker's start", async () => {
  const server = await serverWithRoles(18);
  const change = "alter database toolgrant set default_transaction_isolation = 'repeatable read'";
  await createHome().run(`psql --command "${change}" "${urlOf(server, "toolgrant_owner")}"`);
  expect((await migrate(server, "sslmode=require")).code).toBe(0);
  const [direct, pooled] = [await worldOn(server), await worldOn(await startPgBouncer(server))];

  await direct.start("broker");
  await expect(pooled.start("broker")).rejects.toThrow(
    /default_transaction_isolation is "repeatable read".*pooler/,
  );
});
