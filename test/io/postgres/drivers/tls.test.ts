import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { databaseFromDriver } from "../../../../src/io/postgres/drivers/database-from-driver.ts";
import { poolDriver } from "../../../../src/io/postgres/drivers/pool.ts";
import { checkHostName } from "../../../../src/io/postgres/drivers/tls/host-name.ts";
import { runBuilt } from "../../../support/cli.ts";
import { startDaemon } from "../../../support/daemon.ts";
import { temporaryFolder } from "../../../support/folders.ts";
import { startInProcess, toolgrant } from "../../../support/in-process.ts";
import { hasPostgres } from "../../../support/postgres.ts";
import { runSql } from "../../../support/postgres-server.ts";
import { connectTo, failureOf } from "./stores.ts";
import { startTlsPostgres } from "./tls-server.ts";

const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;
const IS_ENCRYPTED = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";
/** An address of this machine that is not loopback. */
const OWN_ADDRESS = Object.values(networkInterfaces())
  .flat()
  .find(({ family, internal }) => family === "IPv4" && !internal)?.address;

/** "tls" or "plain", as the server sees it, or the message and the hint of the Fault. */
async function outcomeOf(url, env) {
  let db;
  try {
    db = databaseFromDriver(poolDriver(url, env));
    return (await db.query(IS_ENCRYPTED))[0].ssl ? "tls" : "plain";
  } catch (error) {
    return `${error.message} ${error.hint}`;
  } finally {
    await db?.close();
  }
}

/** Each row is a target, the outcome or a pattern of it, and any variables. */
async function expectOutcomes(server, rows) {
  for (const [target, expected, variables = {}] of rows) {
    const paths = Object.entries(variables).map(([name, value]) => [
      name,
      value.replace("./", `${server.dir}/`),
    ]);
    const env = { HOME: server.dir, ...Object.fromEntries(paths) };
    const outcome = await outcomeOf(server.urlOf(target), env);
    const label = `${target} ${JSON.stringify(variables)}`;
    if (typeof expected === "string") expect.soft(outcome, label).toBe(expected);
    else expect.soft(outcome, label).toMatch(expected);
    expect(outcome).not.toContain("s3cret");
  }
}

test.each([
  ["db.example", { subjectaltname: "DNS:DB.example" }, true],
  ["a.db.example", { subjectaltname: "DNS:*.db.example" }, true],
  ["a.b.db.example", { subjectaltname: "DNS:*.db.example" }, false],
  ["db.example", { subjectaltname: "DNS:*.db.example" }, false],
  ["db.example", { subjectaltname: "DNS:other.example", subject: { CN: "db.example" } }, false],
  ["db.example", { subjectaltname: "IP Address:127.0.0.1", subject: { CN: "db.example" } }, true],
  ["127.0.0.1", { subjectaltname: "DNS:localhost" }, false],
  ["127.0.0.1", { subjectaltname: "DNS:127.0.0.1" }, true],
  ["127.0.0.1", { subjectaltname: "IP Address:127.0.0.2", subject: { CN: "127.0.0.1" } }, false],
  ["::1", { subjectaltname: "IP Address:0:0:0:0:0:0:0:1" }, true],
])("the host %s and the certificate %j match: %s", (host, certificate, matches) => {
  expect(checkHostName(host, certificate) === undefined).toBe(matches);
});

describe.runIf(hasPostgres && hasOpenssl)("on PostgreSQL with TLS", () => {
  const UNTRUSTED = /not signed by a trusted authority.*set sslrootcert/;

  test("the options of a URL, and their variables, mean what they do to psql", async () => {
    const server = await startTlsPostgres();
    const [{ major }] = await runSql(
      server.url,
      "select current_setting('server_version_num')::int / 10000 as major",
    );
    mkdirSync(join(server.dir, "home/.postgresql"), { recursive: true });
    copyFileSync(join(server.dir, "other-ca.pem"), join(server.dir, "home/.postgresql/root.crt"));
    const trusting = { SSL_CERT_FILE: "./ca.pem" };

    await expectOutcomes(server, [
      ["either@localhost", "tls"],
      ["plain_only@localhost", "plain"],
      ["either@localhost?sslmode=disable", "plain"],
      ["tls_only@localhost?sslmode=disable", /may accept only TLS/],
      ["either@localhost?sslmode=allow", "plain"],
      ["tls_only@localhost?sslmode=allow", "tls"],
      ["either@localhost?sslmode=prefer&sslrootcert=./other-ca.pem", "plain"],
      ["tls_only@localhost?sslmode=prefer&sslrootcert=./other-ca.pem", UNTRUSTED],
      ["either@localhost?sslmode=require", "tls"],
      ["plain_only@localhost?sslmode=require", /pg_hba/],
      ["either@localhost?sslmode=require&sslrootcert=./ca.pem", "tls"],
      ["either@localhost?sslmode=require&sslrootcert=./other-ca.pem", UNTRUSTED],
      ["either@localhost?sslmode=require", UNTRUSTED, { HOME: "./home" }],
      ["either@localhost?sslrootcert=./other-ca.pem", UNTRUSTED],
      ["either@localhost?sslmode=verify-ca&sslrootcert=./ca.pem", "tls"],
      ["either@localhost?sslmode=verify-ca", UNTRUSTED],
      ["either@localhost?sslmode=verify-full&sslrootcert=./ca.pem", "tls"],
      ["either@127.0.0.1?sslmode=verify-full&sslrootcert=./ca.pem", "tls"],
      ["either@localhost?sslmode=verify-full&ssl=false", UNTRUSTED],
      ["either@localhost?ssl=true", UNTRUSTED],
      ["either@localhost?sslrootcert=system", UNTRUSTED],
      ["either@localhost?sslrootcert=system", "tls", trusting],
      ["either@localhost?sslmode=verify-full", "tls", { NODE_EXTRA_CA_CERTS: "./ca.pem" }],
      ["either@localhost?sslmode=require&sslrootcert=system", /Set sslmode=verify-full/, trusting],
      ["either@localhost?sslmode=verify-full&sslrootcert=./ca.key", /holds no certificate/],
      ["either@localhost?sslmode=required", /sslmode in TOOLGRANT_DATABASE_URL is "required"/],

      ["either@localhost", "plain", { PGSSLMODE: "disable" }],
      ["either@localhost?sslmode=require", "tls", { PGSSLMODE: "disable" }],
      ["either@localhost", "tls", { PGSSLMODE: "verify-full", PGSSLROOTCERT: "./ca.pem" }],
      ["either@localhost", /PGSSLROOTCERT.*ENOENT/, { PGSSLMODE: "verify-full", PGSSLROOTCERT: "./absent" }],
      ["either@localhost", "tls", { PGSSLROOTCERT: "./absent", PGSSLCERT: "./absent" }],
      ["either@localhost", "tls", { PGSSLMODE: "no-verify", HOME: "./home" }],
      ["either@localhost?ssl=require", "tls"],
      ["either@localhost?sslmode=require&uselibpqcompat=true&pgbouncer=true&options=-c%20jit%3Doff", "tls"],

      ["either@localhost?sslmode=require&channel_binding=require", "tls"],
      ["cleartext@localhost?sslmode=require", "tls"],
      ["cleartext@localhost?channel_binding=require", /SCRAM password/],
      ["trusted@localhost", /SCRAM password/, { PGCHANNELBINDING: "require" }],
      ["plain_only@localhost?channel_binding=require", /pg_hba/],
      ["either@localhost?sslmode=require&sslnegotiation=direct", major >= 17 ? "tls" : /PostgreSQL 17/],
      [
        "either@localhost?sslmode=prefer",
        /cannot be used with sslmode=prefer/,
        { PGSSLNEGOTIATION: "direct" },
      ],
      ["either@localhost?gssencmode=require", /gssencmode/],
    ]);
  });

  test("a client certificate logs in, and each thing that is wrong with one is named", async () => {
    const server = await startTlsPostgres();
    server.issue("certified", { by: "ca" });
    server.issue("somebody", { by: "ca" });
    server.issue("stranger", { by: "other-ca", commonName: "certified" });
    server.openssl("pkey -in certified.key -aes256 -passout pass:s3cret+1 -out locked.key");
    const as = (name, key = name) =>
      `certified@localhost?sslmode=require&sslcert=./${name}.pem&sslkey=./${key}.key`;

    await expectOutcomes(server, [
      [as("certified"), "tls"],
      ["certified@localhost", "tls", { PGSSLCERT: "./certified.pem", PGSSLKEY: "./certified.key" }],
      [`${as("certified", "locked")}&sslpassword=s3cret+1`, "tls"],
      [`${as("certified", "locked")}&sslpassword=s3cret`, /Set sslpassword/],
      [as("certified", "somebody"), /not the key of/],
      [as("somebody"), /refused the client certificate/],
      [as("stranger"), /refused the client certificate/],
      [`${as("certified")}&sslcertmode=disable`, /wants a client certificate/],
      ["certified@localhost", /wants a client certificate/],
      ["certified@localhost?sslcert=./certified.pem", /with no key/],
    ]);
  });

  test("a server's wrong name, expiry, revocation, old protocol or lack of TLS each have their hint", async () => {
    const server = await startTlsPostgres();
    const verified = (host, mode = "full") => `either@${host}?sslmode=verify-${mode}&sslrootcert=./ca.pem`;
    writeFileSync(join(server.dir, "index"), "");
    writeFileSync(join(server.dir, "ca.cnf"), "[ca]\ndefault_ca=a\n[a]\ndatabase=index\ndefault_md=sha256\n");
    const authority = "ca -config ca.cnf -cert ca.pem -keyfile ca.key";
    server.openssl(`${authority} -gencrl -crldays 1 -out empty.crl`);
    server.openssl(`${authority} -revoke server.pem`);
    server.openssl(`${authority} -gencrl -crldays 1 -out revoked.crl`);
    await expectOutcomes(server, [
      [`${verified("localhost")}&sslcrl=./empty.crl`, "tls"],
      [`${verified("localhost")}&sslcrl=./revoked.crl`, /certificate revoked.*Replace/],
    ]);

    // As Cloud SQL issues them.
    server.issue("instance", { by: "ca", commonName: "project.instance" });
    await server.serve("instance", "ssl_max_protocol_version = 'TLSv1.2'");
    await expectOutcomes(server, [
      [verified("127.0.0.1", "ca"), "tls"],
      [verified("127.0.0.1"), /is for project.instance, not for 127.0.0.1.*verify-ca/],
      [`${verified("project.instance")}&hostaddr=127.0.0.1`, "tls"],
      ["either@localhost?sslmode=verify-ca", /not for localhost/, { SSL_CERT_FILE: "./ca.pem" }],
      ["either@localhost?sslmode=require&ssl_min_protocol_version=TLSv1.3", /versions of TLS/],
    ]);

    server.issue("address", { by: "ca", commonName: "127.0.0.1", names: "DNS:db.example" });
    await server.serve("address");
    await expectOutcomes(server, [
      [verified("127.0.0.1"), "tls"],
      [verified("localhost"), /not for localhost/],
    ]);

    server.openssl("req -new -key server.key -subj /CN=localhost -out server.csr");
    server.openssl("x509 -req -in server.csr -CA ca.pem -CAkey ca.key -days 0 -out server.pem");
    await server.serve("server");
    await expectOutcomes(server, [[verified("localhost"), /has expired.*clock/]]);

    await server.serve("server", "ssl = off");
    await expectOutcomes(server, [
      ["either@localhost", "plain"],
      ["either@localhost?sslmode=require", /does not offer TLS/],
      ["tls_only@localhost", /pg_hba/],
    ]);
  });

  test("a pool falls back for many callers at once, reads a replaced CA file, and cancels over TLS", async () => {
    const server = await startTlsPostgres();
    const plain = connectTo(server.urlOf("plain_only@localhost"));
    const answers = await Promise.all(Array.from({ length: 25 }, () => plain.query(IS_ENCRYPTED)));
    expect(answers.flat()).toEqual(Array(25).fill({ ssl: false }));

    const rootFile = join(server.dir, "root.pem");
    copyFileSync(join(server.dir, "other-ca.pem"), rootFile);
    const db = connectTo(server.urlOf("tls_only@localhost?sslmode=verify-full&sslrootcert=./root.pem"));
    rmSync(rootFile);
    expect(await failureOf(db.query("select 1"))).toMatchObject({ code: "store_unavailable" });
    copyFileSync(join(server.dir, "ca.pem"), rootFile);
    expect(await db.query(IS_ENCRYPTED)).toEqual([{ ssl: true }]);

    await failureOf(db.query("select pg_sleep(600)", [], 200));
    const sleepers = "select from pg_stat_activity where wait_event = 'PgSleep'";
    await vi.waitFor(async () => expect(await runSql(server.url, sleepers)).toEqual([]), { timeout: 10_000 });
  });

  test("the command reads the PGSSL variables, and the driver prints no warning", async () => {
    const server = await startTlsPostgres();
    const env = {
      TOOLGRANT_HOME: temporaryFolder(),
      TOOLGRANT_DATABASE_URL: `${server.url}?sslmode=require`,
    };
    expect(await runBuilt(["migrate"], { env })).toMatchObject({ code: 0, stderr: "" });
    const distrusting = { ...env, PGSSLROOTCERT: join(server.dir, "other-ca.pem") };
    expect((await runBuilt(["migrate"], { env: distrusting })).stderr).toContain("not signed by a trusted");
  });

  test.runIf(OWN_ADDRESS)(
    "doctor and a starting server say when a remote connection is unprotected",
    async () => {
      const server = await startTlsPostgres();
      const relay = createServer((near) => {
        const far = connect(server.port, "127.0.0.1");
        near
          .on("error", () => far.destroy())
          .pipe(far.on("error", () => near.destroy()))
          .pipe(near);
      });
      await once(relay.listen(0, OWN_ADDRESS), "listening");
      onTestFinished(() => void relay.close());
      const remote = Object.assign(new URL(server.url), {
        host: `${OWN_ADDRESS}:${relay.address().port}`,
      }).href;
      const ca = `sslrootcert=${server.dir}/ca.pem`;

      for (const [url, status, text] of [
        [`${server.url}?sslmode=disable`, "ok", "stays on this machine"],
        [`${remote}?sslmode=disable`, "warning", "is not encrypted"],
        [remote, "warning", "is not verified"],
        [`${remote}?sslmode=prefer&${ca}`, "warning", "is not verified"],
        [`${remote}?sslmode=verify-ca&${ca}`, "ok", "though not its name"],
        [
          `${remote}?sslmode=verify-full&${ca}&host=localhost&hostaddr=${OWN_ADDRESS}`,
          "ok",
          "server is verified",
        ],
      ]) {
        const env = { TOOLGRANT_HOME: temporaryFolder(), TOOLGRANT_DATABASE_URL: url };
        const { checks } = (await toolgrant(["doctor", "--broker", "--json"], { env })).json;
        const broker = await startDaemon(["broker"], { env, launch: startInProcess });
        await broker.stop();

        expect(checks).toContainEqual(
          expect.objectContaining({ status, message: expect.stringContaining(text) }),
        );
        expect(broker.output.includes(text)).toBe(status === "warning");
      }
    },
  );
});
