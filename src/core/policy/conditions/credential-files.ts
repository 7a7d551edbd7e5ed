// Files and folders that usually hold credentials. Every `path` condition refuses them.
import { mayBeBlank, NAME_END, NAME_START, nameMatcher, readShortName } from "./file-names.ts";

const isExactName = nameMatcher([
  ".aws",
  ".azure",
  ".dockercfg",
  ".envrc",
  ".git",
  ".git-credentials",
  ".gnupg",
  ".htpasswd",
  ".kube",
  ".netrc",
  ".npmrc",
  ".pgpass",
  ".pypirc",
  ".ssh",
  ".vault-token",
  "_netrc",
  "credentials.json",
]);
const PREFIXES = new RegExp(String.raw`${NAME_START}(\.env[._~-]|id_(rsa|dsa|ecdsa|ed25519))`);
const SUFFIXES = new RegExp(
  String.raw`\.(env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)${NAME_END}`,
);
/** How the same prefixes and suffixes show in a Windows short name, which keeps three letters of an extension. */
const SHORT_PREFIXES = /^(env|en$|id(rsa|dsa|ecd|ed2|$))/;
const SHORT_SUFFIXES = /^(kdb|tfs|bac)$/;

const isDockerFolder = nameMatcher([".docker"]);
const isDockerConfig = nameMatcher(["config.json"]);

function isCredentialName(segment: string): boolean {
  if (isExactName(segment) || PREFIXES.test(segment) || SUFFIXES.test(segment)) return true;
  const short = readShortName(segment);
  return (
    short !== undefined &&
    (SHORT_SUFFIXES.test(short.extension) || short.starts.some((start) => SHORT_PREFIXES.test(start)))
  );
}

/** Whether a server may take any of a path's folded segments for a credential file, or a folder of them. */
export function isCredentialPath(segments: readonly string[]): boolean {
  return (
    segments.some(isCredentialName) ||
    segments
      .filter((segment) => !mayBeBlank(segment))
      .some((segment, index, names) => isDockerConfig(segment) && isDockerFolder(names[index - 1] ?? ""))
  );
}
