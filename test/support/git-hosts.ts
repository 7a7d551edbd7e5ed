// Real ways to reach a repository, on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createSecureServer } from "node:https";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { basename, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { selfSigned } from "./certificates.ts";
import { temporaryFolder } from "./folders.ts";
import { findProgram } from "./programs.ts";

/** Listens until the test ends. `open` holds the connections that their client has not closed. */
export async function listening(server) {
  const open = new Set();
  server.on("connection", (socket) =>
    open.add(socket.on("close", () => open.delete(socket)).on("error", () => {})),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of open) socket.destroy();
  });
  return { port: server.address().port, open };
}

/** git's own CGI behind TLS and basic authentication. `env` makes git trust the certificate. */
export async function hostOverHttps(repository, credential) {
  const { certificateFile, ...tls } = selfSigned();
  const server = createSecureServer(tls, async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(credential)}`) {
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    }
    const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
    const env = {
      ...repository.env,
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      GIT_PROJECT_ROOT: dirname(repository.url),
      GIT_HTTP_EXPORT_ALL: "1",
    };
    const output = execFileSync("git", ["http-backend"], { env, input: await buffer(request) });
    const end = output.indexOf("\r\n\r\n");
    const headers = output.toString("latin1", 0, end).split(/\r\n|: /);
    return response.writeHead(200, headers).end(output.subarray(end + 4));
  });
  const { port } = await listening(server);
  return {
    url: `https://127.0.0.1:${port}/${basename(repository.url)}`,
    env: { GIT_SSL_CAINFO: certificateFile },
  };
}

/** OpenSSH's server, one process for each connection, with a key that can only fetch this repository. */
export async function hostOverSsh(repository) {
  const dir = temporaryFolder();
  const [host, user] = ["host", "user"].map((name) => {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(dir, name)]);
    return readFileSync(join(dir, `${name}.pub`), "utf8");
  });
  writeFileSync(join(dir, "authorized"), `restrict,command="git-upload-pack ${repository.url}" ${user}`);
  const settings = `HostKey ${dir}/host\nAuthorizedKeysFile ${dir}/authorized\nStrictModes no\nUsePAM no\n`;
  writeFileSync(join(dir, "config"), `${settings}AuthenticationMethods publickey\n`);
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const options = { stdio: [socket, socket, "ignore"] };
    spawn(findProgram("sshd"), ["-i", "-f", join(dir, "config")], options).on("exit", () => socket.destroy());
  });
  const { port } = await listening(server);
  writeFileSync(join(dir, "known"), `[127.0.0.1]:${port} ${host}`);
  return {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}${repository.url}`,
    env: {
      GIT_SSH_COMMAND: `ssh -F none -i ${dir}/user -o IdentitiesOnly=yes -o UserKnownHostsFile=${dir}/known`,
    },
  };
}
