import { expect, onTestFinished } from "vitest";
import { reservePort } from "../../support/ports.ts";
import { createHome } from "./programs.ts";

const [USER, PASSWORD] = ["ana", "ana-password"];

/** A Gitea with one user, whose name and password are in `gitUrl`. `api` calls its REST API as that user. */
export async function startGitea() {
  const { port, release } = await reservePort();
  onTestFinished(release);
  const url = `http://127.0.0.1:${port}`;
  const settings = `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true

[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000

[security]
INSTALL_LOCK = true
; Each API request checks the password, and the default hash is slow on purpose.
PASSWORD_HASH_ALGO = pbkdf2_v1

[repository.pull-request]
POPULATE_SQUASH_COMMENT_WITH_COMMIT_MESSAGES = true

[webhook]
ALLOWED_HOST_LIST = loopback

[cron.update_checker]
ENABLED = false
`;
  const home = createHome({ files: { "app.ini": settings }, env: { USER: "git" }, unprivileged: true });
  const gitea = `gitea --work-path "${home.dir}" --config "${home.dir}/app.ini"`;
  await home.run(`${gitea} migrate`);
  const api = await addUser(USER);
  await home.serve(`${gitea} web`, { port });

  /** A page, as the user sees it after signing in. */
  async function page(path) {
    const signedIn = await fetch(`${url}/user/login`, {
      method: "POST",
      body: new URLSearchParams({ user_name: USER, password: PASSWORD }),
      redirect: "manual",
    });
    const cookies = new Map(signedIn.headers.getSetCookie().map((cookie) => cookie.split(";")[0].split("=")));
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    return (await fetch(`${url}${path}`, { headers: { cookie } })).text();
  }

  async function send(user, method, path, body = undefined) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    expect(response.ok, `${method} ${path}: ${response.status} ${text}`).toBe(true);
    return text && JSON.parse(text);
  }

  /** Makes a user. Returns an `api` of theirs. */
  async function addUser(name) {
    await home.run(
      `${gitea} admin user create --username ${name} --password ${PASSWORD} --email ${name}@acme.example --must-change-password=false`,
    );
    return (...request) => send(name, ...request);
  }

  return { url, addUser, gitUrl: `http://${USER}:${PASSWORD}@127.0.0.1:${port}`, api, page };
}
