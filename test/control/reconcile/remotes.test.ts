import { existsSync, renameSync } from "node:fs";
import { createServer } from "node:net";
import { afterEach, expect, test, vi } from "vitest";
import { parseGitRemote } from "../../../src/io/git/remote.ts";
import { hostOverHttps, hostOverSsh, listening } from "../../support/git-hosts.ts";
import { has } from "../../support/programs.ts";
import { eventually } from "../../support/world.ts";
import { BASE, following } from "./following.ts";

const CREDENTIAL = "bot:canary-7c1e94b0";
// As root, sshd insists on this folder.
const canRunSshd = has("sshd") && (process.env.CI || process.getuid() !== 0 || existsSync("/run/sshd"));
const useEnvironment = (env) => Object.entries(env).map(([name, value]) => vi.stubEnv(name, value));
afterEach(() => vi.unstubAllEnvs());

test.runIf(has("openssl"))(
  "HTTPS: git's own credentials work, and it is never left asking for one",
  async () => {
    const { repository, controller, status } = await following();
    repository.commit(BASE);
    const { url, env } = await hostOverHttps(repository, CREDENTIAL);
    const problemAt = async (repo) => {
      await (await controller({ repo })).pass();
      return (await status()).problem?.message;
    };

    expect(await problemAt(url)).toMatch(/certificate/i);
    useEnvironment(env);
    expect(await problemAt(url)).toContain("terminal prompts disabled");
    const wrong = await problemAt(url.replace("//", "//bot:canary-wrong-one@"));
    expect(wrong).toContain("Authentication failed");
    expect(wrong).not.toContain("canary");
    expect(await problemAt(url.replace("//", "//canary-as-user@"))).not.toContain("canary");

    expect(await (await controller({ repo: url.replace("//", `//${CREDENTIAL}@`) })).pass()).toBe("applied");
    const [user, password] = CREDENTIAL.split(":");
    useEnvironment({
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "credential.helper",
      GIT_CONFIG_VALUE_0: `!f() { echo username=${user}; echo password=${password}; }; f`,
    });
    expect(await (await controller({ repo: url })).pass()).toBe("applied");
  },
);

test.runIf(canRunSshd)(
  "SSH: the operator's key is used, and an unknown host is refused with no prompt",
  async () => {
    const { repository, controller, status, live } = await following();
    repository.commit(BASE);
    const { url, env } = await hostOverSsh(repository);

    expect(await (await controller({ repo: url })).pass()).toBe("fetch_failed");
    expect((await status()).problem.message).toMatch(/Host key verification failed|Permission denied/);

    useEnvironment(env);
    expect(await (await controller({ repo: url })).pass()).toBe("applied");
    expect(await live()).toEqual(["reads"]);
  },
);

test.for(["http", "ssh", "git"])(
  "%s: a host that hangs times out, and no process is left on it",
  async (scheme, { skip }) => {
    skip(scheme === "ssh" && !has("ssh"));
    const { controller, status } = await following();
    const { port, open } = await listening(createServer((socket) => socket.resume()));
    const { pass } = await controller({
      repo: `${scheme}://127.0.0.1:${port}/access.git`,
      fetchTimeout: 1_000,
    });

    expect(await pass()).toBe("fetch_failed");
    expect((await status()).problem.message).toContain("did not finish in 1s");
    await eventually(() => open.size).toBe(0);
  },
);

test("a repository or branch that is gone changes nothing, and says so until it is back", async () => {
  const { repository, pass, live, status } = await following();
  repository.commit(BASE);
  await pass();

  renameSync(repository.url, `${repository.url}.away`);
  expect(await pass()).toBe("fetch_failed");
  renameSync(`${repository.url}.away`, repository.url);
  repository.git("--git-dir", repository.url, "branch", "--move", "main", "old/main");
  expect(await pass()).toBe("branch_missing");
  expect((await status()).problem.message).toContain('It has "old/main"');
  expect(await live()).toEqual(["reads"]);

  repository.push();
  expect(await pass()).toBe("unchanged");
  expect((await status()).problem).toBeNull();
});

test("git variables of the controller's own environment cannot point it elsewhere", async () => {
  const { repository, controller } = await following();
  repository.commit(BASE);
  useEnvironment({
    GIT_DIR: "/nowhere",
    GIT_OBJECT_DIRECTORY: "/nowhere",
    GIT_EDITOR: "vi",
    PAGER: "less",
    VISUAL: "vi",
  });

  expect(await (await controller()).pass()).toBe("applied");
});

test.each([
  ["https://bot:p@ss@git.example/acme/access.git", "https://git.example/acme/access.git"],
  ["https://git.example/acme/access@2.git/", "https://git.example/acme/access@2.git"],
  ["https://bot:pa/ss@git.example/access.git", "https://git.example/access.git"],
  ["git@git.example:acme/access.git", "git@git.example:acme/access.git"],
  ["../access", "/srv/access"],
  ["--upload-pack=x", "/srv/config/--upload-pack=x"],
])("%s is shown as %s", (repo, name) => {
  expect(parseGitRemote(repo, "/srv/config").name).toBe(name);
});
