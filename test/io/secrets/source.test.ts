import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { readSecret } from "../../../src/io/secrets/source.ts";
import { readSettings } from "../../../src/io/settings.ts";
import { temporaryFolder } from "../../support/folders.ts";

function secretsFolder(name = "secrets", env = {}) {
  const root = temporaryFolder();
  const dir = join(root, name);
  mkdirSync(dir, { recursive: true });
  const settings = readSettings({ TOOLGRANT_HOME: join(root, "home"), TOOLGRANT_SECRETS_DIR: dir, ...env });
  const write = (file, content, mode = 0o600) => {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), content);
    chmodSync(join(dir, file), mode);
  };
  return { root, dir, settings, write, read: (file, configDir) => readSecret({ file }, settings, configDir) };
}

async function expectRefusal(reading, problem) {
  const fault = await reading.catch((error) => error);
  expect(fault).toMatchObject({ code: "secret_unavailable", message: expect.stringContaining(problem) });
  expect(inspect(fault)).not.toContain("s3cret");
  return fault;
}

test.each(["s3cret x", "s3cret x\n", "s3cret x\r\n", "\uFEFFs3cret x\r\n"])(
  "%j reads as the bare secret",
  async (saved) => {
    const { write, read, settings } = secretsFolder("secrets", { TOOLGRANT_SECRET_TRACKER: saved });
    write("tracker", saved);
    expect(await read("tracker")).toBe("s3cret x");
    expect(await readSecret({ env: "TRACKER" }, settings, undefined)).toBe("s3cret x");
  },
);

test.each([
  ["is empty", ""],
  ["is empty", "\n"],
  ["more than one line", "s3cret\n\n"],
  ["more than one line", "s3cret\r\nX-Admin: yes"],
  ["control or non-ASCII", "s3cret\u200B"],
  ["control or non-ASCII", Buffer.from("s3cret\xff", "latin1")],
  ["UTF-16", Buffer.from("\uFEFFs3cret", "utf16le")],
  ["with a space", "s3cret \n"],
  ["larger than 64 KiB", "s3cret".padEnd(65_537, "x")],
])("a file is refused with the words %j", async (problem, content) => {
  const { write, read } = secretsFolder();
  write("tracker", content);
  await expectRefusal(read("tracker"), problem);
});

test("only TOOLGRANT_SECRET_ variables can be read, under the same rules as files", async () => {
  const { settings } = secretsFolder("secrets", {
    TOKEN: "s3cret",
    TOOLGRANT_SECRET_BIG: "x".repeat(65_537),
  });
  await expectRefusal(readSecret({ env: "TOKEN" }, settings, undefined), "TOOLGRANT_SECRET_TOKEN is not set");
  await expectRefusal(readSecret({ env: "BIG" }, settings, undefined), "larger than 64 KiB");
});

test.each([0o644, 0o640, 0o602, 0o444])("mode %d is refused with a command that repairs it", async (mode) => {
  const { write, read } = secretsFolder("ana's secrets");
  write("tracker", "s3cret", mode);
  const { hint } = await expectRefusal(read("tracker"), `mode ${mode.toString(8)}`);
  execFileSync("sh", ["-c", /`(chmod .*)`/.exec(hint)[1]]);
  expect(await read("tracker")).toBe("s3cret");
});

test("a Kubernetes secret mount is read through its symlinks", async () => {
  const { dir, write, read } = secretsFolder();
  write("..2026_12_25/tracker", "s3cret", 0o440);
  symlinkSync("..2026_12_25", join(dir, "..data"));
  symlinkSync("..data/tracker", join(dir, "tracker"));
  expect(await read("tracker")).toBe("s3cret");
});

test("nothing outside the secrets folder is read, and nothing but a regular file", async () => {
  const { dir, write, read, settings } = secretsFolder();
  write("../secrets-old/tracker", "s3cret");
  symlinkSync("../secrets-old/tracker", join(dir, "link"));
  symlinkSync("loop", join(dir, "loop"));
  mkdirSync(join(dir, "folder"));
  execFileSync("mkfifo", ["-m", "600", join(dir, "pipe")]);

  await expectRefusal(read("link"), "leaves that folder");
  await expectRefusal(read("../secrets-old/tracker"), "not a plain file name");
  await expectRefusal(read("loop"), "ELOOP");
  await expectRefusal(read("folder"), "not a regular file");
  await expectRefusal(read("pipe"), "not a regular file");
  await expectRefusal(read("absent"), "does not exist");
  await expectRefusal(
    readSecret({ file: "a" }, { ...settings, secretsDir: undefined }, undefined),
    "TOOLGRANT_SECRETS_DIR",
  );
});

test("a secret in the config directory, or anywhere in its git repository, is refused", async () => {
  const { root, write, read } = secretsFolder("repo/secrets");
  write("tracker", "s3cret");
  mkdirSync(join(root, "repo/config"));
  symlinkSync("repo/config", join(root, "shortcut"));

  await expectRefusal(read("tracker", join(root, "repo")), "inside the config repository");
  expect(await read("tracker", join(root, "shortcut"))).toBe("s3cret");
  execFileSync("git", ["init", "--quiet", join(root, "repo")]);
  await expectRefusal(read("tracker", join(root, "shortcut")), "inside the config repository");
});

test.each([
  ["keyFile", "own key file"],
  ["forgeTokenFile", "own token for the forge"],
])("a manifest cannot name the %s, even when it lies among the secrets", async (setting, problem) => {
  const { dir, write, settings } = secretsFolder();
  write("own", "s3cret");
  await expectRefusal(
    readSecret({ file: "own" }, { ...settings, [setting]: join(dir, "own") }, undefined),
    problem,
  );
});
