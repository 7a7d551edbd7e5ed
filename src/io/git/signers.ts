// Checks that a commit is signed by one of the allowed signers, with SSH or GPG.
import { execFile } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { Fault, messageOf } from "../../core/fault.ts";
import { summarizeGitError } from "./git.ts";
import type { Mirror } from "./mirror.ts";

const PGP_BLOCK = /-----BEGIN PGP PUBLIC KEY BLOCK-----.+?-----END PGP PUBLIC KEY BLOCK-----/gs;
const SSH_KEY = /^(?!\s*#)\S.*\s(?:sk-)?(?:ssh-|ecdsa-)\S+\s+AAAA/m;

/** Lines of OpenSSH's allowed signers format, and armoured GPG public keys. One file may have both. */
interface Signers {
  ssh: string;
  gpg: string;
}

function unusableSigners(file: string, reason: string): Fault {
  return new Fault(
    "signers_unusable",
    `The allowed signers in ${file} cannot be used: ${reason}.`,
    "Give lines such as `ana@example.com ssh-ed25519 AAAA…`, or the output of `gpg --armor --export`.",
  );
}

export async function readSigners(file: string): Promise<Signers> {
  const bytes = await readFile(file).catch((error) => {
    throw unusableSigners(file, summarizeGitError(messageOf(error)));
  });
  const text = new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  const signers = { ssh: `${text.replace(PGP_BLOCK, "")}\n`, gpg: text.match(PGP_BLOCK)?.join("\n") ?? "" };
  if (signers.gpg === "" && !SSH_KEY.test(signers.ssh))
    throw unusableSigners(file, "it names no signer and key");
  return signers;
}

/**
 * Writes a GnuPG home and an SSH signers file that hold only these keys, so that the keys in this user's own
 * GnuPG home are not trusted.
 */
async function writeTrustedKeys(home: string, { ssh, gpg }: Signers, file: string): Promise<void> {
  await rm(home, { recursive: true, force: true });
  await mkdir(home, { recursive: true, mode: 0o700 });
  await writeFile(join(home, "ssh"), ssh);
  await writeFile(join(home, "gpg.conf"), "no-autostart\nno-auto-key-retrieve\ntrust-model always\n");
  if (gpg === "") return;
  await writeFile(join(home, "keys"), `${gpg}\n`);
  await promisify(execFile)("gpg", ["--homedir", home, "--batch", "--import", join(home, "keys")]).catch(
    (error) => {
      throw unusableSigners(file, summarizeGitError(error.stderr || messageOf(error)));
    },
  );
}

/**
 * Returns a function that says what is wrong with a commit's signature, or returns undefined if the signature
 * is good. It rereads the signers file on every call.
 */
export function createSignatureChecker(
  mirror: Mirror,
  file: string,
): (commit: string) => Promise<string | undefined> {
  const home = join(mirror.scratch, "signers");
  let lastVerified: string | undefined;

  return async (commit) => {
    const signers = await readSigners(file);
    const cacheKey = JSON.stringify([commit, signers]);
    if (cacheKey === lastVerified) return undefined;
    const header = (await mirror.git.text(["cat-file", "commit", commit])).split("\n\n", 1)[0] ?? "";
    if (!/^gpgsig/m.test(header)) return "it is not signed";

    await writeTrustedKeys(home, signers, file);
    const config = [`gpg.ssh.allowedSignersFile=${join(home, "ssh")}`];
    try {
      await mirror.git.text(["verify-commit", commit], { config, env: { GNUPGHOME: home } });
    } catch (error) {
      return `no allowed signer has signed it (${summarizeGitError(messageOf(error))})`;
    }
    lastVerified = cacheKey;
    return undefined;
  };
}
