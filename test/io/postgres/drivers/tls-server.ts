import { execFileSync } from "node:child_process";
import { chownSync, copyFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "../../../support/folders.ts";
import { runSql, startPostgres } from "../../../support/postgres-server.ts";

/** Each role is named after what the server asks of it. */
const ACCESS = `
host      all postgres,either 127.0.0.1/32 scram-sha-256
hostssl   all tls_only        127.0.0.1/32 scram-sha-256
hostnossl all plain_only      127.0.0.1/32 scram-sha-256
hostssl   all cleartext       127.0.0.1/32 password
hostssl   all trusted         127.0.0.1/32 trust
hostssl   all certified       127.0.0.1/32 cert
`;

/**
 * A real server with a certificate for `localhost` and 127.0.0.1 from the authority `ca`. `issue` writes NAME.pem
 * and NAME.key, and `serve` restarts the server with that certificate.
 */
export async function startTlsPostgres() {
  const dir = temporaryFolder();
  const openssl = (command) => execFileSync("openssl", command.split(" "), { cwd: dir, stdio: "pipe" });
  function issue(name, { by, commonName = name, names } = {}) {
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
    const signer = by ? ` -CA ${by}.pem -CAkey ${by}.key -addext basicConstraints=CA:FALSE` : "";
    const alternatives = names ? ` -addext subjectAltName=${names}` : "";
    openssl(
      `${request} -keyout ${name}.key -out ${name}.pem -subj /CN=${commonName}${signer}${alternatives}`,
    );
  }
  issue("ca");
  issue("other-ca");
  issue("server", { by: "ca", names: "DNS:localhost,IP:127.0.0.1" });

  const server = await startPostgres();
  onTestFinished(server.stop);
  const [{ data_directory: data }] = await runSql(server.url, "show data_directory");
  const roles = ["either", "tls_only", "plain_only", "cleartext", "trusted", "certified"];
  await runSql(server.url, roles.map((role) => `create role ${role} login password 's3cret'`).join(";"));
  writeFileSync(join(data, "pg_hba.conf"), ACCESS);
  async function serve(name, settings = "") {
    const { uid, gid } = statSync(data);
    const copies = { "server.crt": `${name}.pem`, "server.key": `${name}.key`, "root.crt": "ca.pem" };
    for (const [to, from] of Object.entries(copies)) {
      copyFileSync(join(dir, from), join(data, to));
      chownSync(join(data, to), uid, gid);
    }
    writeFileSync(join(data, "postgresql.auto.conf"), `ssl = on\nssl_ca_file = 'root.crt'\n${settings}\n`);
    await server.restart();
  }
  await serve("server");

  /** `target` is such as `either@localhost?sslrootcert=./ca.pem`, where `./` is the folder of the certificates. */
  const urlOf = (target) =>
    target
      .replace(/^(\w+)@([^?]+)/, `postgres://$1:s3cret@$2:${server.port}/postgres`)
      .replaceAll("=./", `=${dir}/`);
  return { ...server, dir, openssl, issue, serve, urlOf };
}
