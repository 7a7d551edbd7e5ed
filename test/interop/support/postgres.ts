// PostgreSQL as a hosting service hands it out, and PgBouncer in front of it.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { signedByTestCa } from "../../support/certificates.ts";
import { reservePort } from "../../support/ports.ts";
import { runSql, startPostgres } from "../../support/postgres-server.ts";
import { installed } from "./preconditions.ts";
import { createHome } from "./programs.ts";

export const PASSWORDS = {
  master: "master-password",
  toolgrant_owner: "owner-password",
  toolgrant_controller: "controller-password",
  toolgrant_broker: "broker-password",
};

/** A server's home, with its certificate and the private CA that signed it. */
function homeWithCertificate({ key, cert, authorityFile }, files) {
  const all = { "server.key": key, "server.pem": cert, "ca.pem": readFileSync(authorityFile), ...files };
  const env = { LD_LIBRARY_PATH: installed("debian/libraries") };
  const home = createHome({ files: all, env, unprivileged: true });
  chmodSync(join(home.dir, "server.key"), 0o600);
  return home;
}

/**
 * A server that takes only TLS, with a certificate from a private CA. Its customer gets `master`, who may create
 * roles and databases and is no superuser. The superuser cannot log in.
 */
export async function startHostedPostgres(version) {
  const certificate = signedByTestCa();
  const { dir } = homeWithCertificate(certificate, {
    "hba.conf": "host all postgres all reject\nhostssl all all 127.0.0.1/32 scram-sha-256\n",
  });
  const server = await startPostgres({ bin: installed(`postgres-${version}/bin`) });
  onTestFinished(server.stop);
  for (const sql of [
    `create role master login createrole createdb password '${PASSWORDS.master}'`,
    "alter system set ssl = on",
    `alter system set ssl_cert_file = '${dir}/server.pem'`,
    `alter system set ssl_key_file = '${dir}/server.key'`,
    `alter system set hba_file = '${dir}/hba.conf'`,
  ])
    await runSql(server.url, sql);
  await server.restart();
  return { port: server.port, certificate };
}

/**
 * PgBouncer in transaction mode, with TLS on both sides. Its pools are smaller than toolgrant's, and it wipes a
 * session after each transaction, so whatever relies on a session's state fails every time.
 */
export async function startPgBouncer({ port: serverPort, certificate }) {
  const { port, release } = await reservePort();
  onTestFinished(release);
  const home = homeWithCertificate(certificate, {
    users: Object.entries(PASSWORDS)
      .map(([user, password]) => `"${user}" "${password}"\n`)
      .join(""),
    "pgbouncer.ini": `
[databases]
toolgrant = host=127.0.0.1 port=${serverPort}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_reset_query_always = 1
client_tls_sslmode = require
client_tls_cert_file = server.pem
client_tls_key_file = server.key
server_tls_sslmode = verify-ca
server_tls_ca_file = ca.pem
`,
  });
  await home.serve("pgbouncer pgbouncer.ini", { port });
  return { port, certificate };
}
