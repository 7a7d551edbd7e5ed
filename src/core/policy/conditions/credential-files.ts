const NAMES = new Set([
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
const BEGINNINGS = /^(\.env[._~-]|id_(rsa|dsa|ecdsa|ed25519))/;
const ENDINGS = /\.(env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)$/;

/** Whether any of a path's case-folded segments is a credential file, or a folder of them. */
export function namesCredential(segments: readonly string[]): boolean {
  return segments.some(
    (name, index) =>
      NAMES.has(name) ||
      BEGINNINGS.test(name) ||
      ENDINGS.test(name) ||
      (name === "config.json" && segments[index - 1] === ".docker"),
  );
}
