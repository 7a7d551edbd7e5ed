// Files and folders that usually hold credentials. Every `path` condition refuses them.
const EXACT_NAMES = new Set([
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
  // What NTFS also calls `.git`.
  "git~1",
]);
const PREFIXES = /^(\.env[._~-]|id_(rsa|dsa|ecdsa|ed25519))/;
const SUFFIXES = /\.(env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)$/;

/** Whether any of a path's case-folded segments is a credential file, or a folder of them. */
export function isCredentialPath(segments: readonly string[]): boolean {
  return segments.some(
    (name, index) =>
      EXACT_NAMES.has(name) ||
      PREFIXES.test(name) ||
      SUFFIXES.test(name) ||
      (name === "config.json" && segments[index - 1] === ".docker"),
  );
}
