import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../../support/folders.ts";
import { grant, toFiles } from "../../support/manifests.ts";
import { has } from "../../support/programs.ts";
import { BASE, following } from "./following.ts";

/** Each gives a new key: how git signs with it, and its entry among the allowed signers. */
const SCHEMES = {
  "ssh-keygen"(home, name) {
    const file = join(home, name);
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file]);
    return { format: "ssh", key: file, entry: `${name}@example.com ${readFileSync(`${file}.pub`, "utf8")}` };
  },
  gpg(home, name) {
    const gpg = (...args) => execFileSync("gpg", ["--homedir", home, "--batch", ...args], { stdio: "pipe" });
    onTestFinished(() => void spawnSync("gpgconf", ["--homedir", home, "--kill", "all"]));
    const key = `${name}@example.com`;
    gpg("--passphrase=", "--quick-generate-key", key, "ed25519");
    return { format: "openpgp", key, entry: gpg("--armor", "--export", key).toString() };
  },
};

for (const [program, newKey] of Object.entries(SCHEMES)) {
  test.runIf(has(program))(`${program}: only a tip signed by an allowed key is applied`, async () => {
    const home = temporaryFolder();
    const [ana, eve] = [newKey(home, "ana"), newKey(home, "eve")];
    // Both keys are in the keyring of the controller's own user, which must count for nothing.
    vi.stubEnv("GNUPGHOME", home);
    onTestFinished(() => void vi.unstubAllEnvs());
    const allowedSigners = join(home, "signers");
    writeFileSync(allowedSigners, `\ufeff${ana.entry}# Security team\n`.replaceAll("\n", "\r\n"));
    const { repository, pass, live, status } = await following({ allowedSigners });
    repository.env.GNUPGHOME = home;
    const signed = ({ format, key }, files) => {
      repository.git("config", "gpg.format", format);
      return repository.commit(files, "Change access", `--gpg-sign=${key}`);
    };

    signed(ana, BASE);
    expect(await pass()).toBe("applied");
    repository.commit({ "grants/reads.yaml": null, ...toFiles(grant("wide")) }, "Widen\n\ngpgsig none");
    expect(await pass()).toBe("bad_signature");
    expect((await status()).problem.message).toContain("it is not signed");
    signed(eve, {});
    expect(await pass()).toBe("bad_signature");
    expect(await live()).toEqual(["reads"]);

    const genuine = repository.git("cat-file", "commit", signed(ana, {}));
    writeFileSync(join(home, "forged"), `${genuine.replace("Change access", "Forged")}\n`);
    repository.git(
      "reset",
      "--hard",
      repository.git("hash-object", "-w", "-t", "commit", join(home, "forged")),
    );
    repository.push();
    expect(await pass()).toBe("bad_signature");

    signed(eve, {});
    writeFileSync(allowedSigners, ana.entry + eve.entry);
    expect(await pass()).toBe("applied");
    expect(await live()).toEqual(["wide"]);
  });
}

test("a signers file that is missing or names nobody stops the controller from starting", async () => {
  const dir = temporaryFolder({ empty: "# Nobody yet.\n", bare: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 ana\n" });
  const { controller } = await following();

  for (const name of ["empty", "bare", "missing"]) {
    await expect(controller({ allowedSigners: join(dir, name) })).rejects.toMatchObject({
      code: "signers_unusable",
    });
  }
});
