// Reads the certificates and keys of a connection from where libpq looks for them.
import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { codeOf, Fault } from "../../../../core/fault.ts";
import { quoted } from "../../../../core/text/escape.ts";
import type { Environment, OptionName, TlsOptions } from "./options.ts";

/** Where Debian and Alpine, Red Hat, SUSE, and macOS keep their trusted authorities. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** All in PEM. */
export interface TlsFiles {
  /** Absent if the server's certificate is not to be verified. */
  ca?: string[];
  crl?: string[];
  cert?: string;
  key?: string;
}

interface FoundFile {
  content: Buffer;
  invalid(problem: string, hint: string): Fault;
}

/**
 * A file that the URL names must exist. One that a variable names need not, as in libpq, because the variable
 * may be meant for other servers.
 */
function findFile(options: TlsOptions, name: OptionName, defaultName: string): FoundFile | undefined {
  const named = options.option(name);
  const path = named?.value ?? join(options.env.HOME || homedir(), ".postgresql", defaultName);
  const invalid = (problem: string, hint: string): Fault =>
    new Fault(
      "invalid_setting",
      `${quoted(path)} (${named?.source ?? `the default ${name}`}) ${problem}.`,
      hint,
    );
  const needed = named?.inUrl || (named && name === "sslrootcert" && options.mode.startsWith("verify-"));
  if (!needed && !existsSync(path)) return undefined;
  try {
    return { content: readFileSync(path), invalid };
  } catch (error) {
    throw invalid(`cannot be read: ${codeOf(error)}`, "Give the path of a file that this user may read.");
  }
}

function pemBlocks(text: string, label: string): string[] {
  return text.match(new RegExp(`-----BEGIN ${label}-----[^-]+-----END ${label}-----`, "g")) ?? [];
}

/** Returns the file's text, and the first certificate in it. */
function readCertificates({ content, invalid }: FoundFile): { pem: string; first: X509Certificate } {
  try {
    const first = new X509Certificate(content);
    return { pem: content.includes("-----BEGIN") ? content.toString() : first.toString(), first };
  } catch {
    throw invalid("holds no certificate", "Give a PEM file, which has a line -----BEGIN CERTIFICATE-----.");
  }
}

function readIfThere(path: string | undefined): string[] {
  try {
    return path ? [readFileSync(path, "utf8")] : [];
  } catch {
    return [];
  }
}

/** The files of a folder that `openssl rehash` has prepared. */
function readHashedFolder(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => /^[0-9a-f]{8}\.r?\d+$/.test(name))
    .flatMap((name) => readIfThere(join(folder, name)));
}

/** Node's own list is included, because a slim container has no other. */
function systemRoots(env: Environment): string[] {
  const texts = [
    ...readIfThere(env.SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync)),
    ...(env.SSL_CERT_DIR?.split(delimiter).flatMap(readHashedFolder) ?? []),
    ...readIfThere(env.NODE_EXTRA_CA_CERTS),
  ];
  return [...rootCertificates, ...texts.flatMap((text) => pemBlocks(text, "CERTIFICATE"))];
}

function readRevocationLists(options: TlsOptions): string[] {
  const folder = options.option("sslcrldir");
  const file = folder && !options.option("sslcrl") ? undefined : findFile(options, "sslcrl", "root.crl");
  // Node reads only the first list of each string.
  const lists = pemBlocks(`${file?.content}${folder && readHashedFolder(folder.value)}`, "X509 CRL");
  if (lists.length > 0) return lists;
  const hint = "Give revocation lists in PEM. A folder of them needs `openssl rehash`.";
  if (file) throw file.invalid("holds no revocation list", hint);
  if (folder?.inUrl) throw new Fault("invalid_setting", `${folder.source} holds no revocation list.`, hint);
  return [];
}

function readKey({ content, invalid }: FoundFile, passphrase: string): KeyObject {
  const pem = content.includes("-----BEGIN");
  try {
    return createPrivateKey({ key: content, passphrase, ...(!pem && { format: "der", type: "pkcs8" }) });
  } catch {
    throw content.includes("ENCRYPTED")
      ? invalid("is an encrypted key", "Set sslpassword in TOOLGRANT_DATABASE_URL to its passphrase.")
      : invalid("holds no private key", "Give the key of the client certificate, in PEM.");
  }
}

function readClientCertificate(options: TlsOptions): Pick<TlsFiles, "cert" | "key"> {
  if (options.certificateMode === "disable") return {};
  const certificateFile = findFile(options, "sslcert", "postgresql.crt");
  const hint = "Set both sslcert and sslkey in TOOLGRANT_DATABASE_URL.";
  if (!certificateFile) {
    if (options.certificateMode === "allow") return {};
    throw new Fault("invalid_setting", "sslcertmode is require, and there is no client certificate.", hint);
  }
  const { pem, first } = readCertificates(certificateFile);
  const keyFile = findFile(options, "sslkey", "postgresql.key");
  if (!keyFile) throw certificateFile.invalid("is a client certificate with no key", hint);
  const key = readKey(keyFile, options.option("sslpassword")?.value ?? "");
  if (!first.checkPrivateKey(key))
    throw keyFile.invalid(
      "is not the key of the client certificate",
      "Give the key that was issued with sslcert.",
    );
  return { cert: pem, key: key.export({ format: "pem", type: "pkcs8" }).toString() };
}

/** `publicRoots` says that the authorities are the system's, which sign for anybody. */
export function readTlsFiles(options: TlsOptions): TlsFiles & { publicRoots: boolean } {
  const client = readClientCertificate(options);
  if (options.mode === "no-verify") return { ...client, publicRoots: false };
  const system = options.option("sslrootcert")?.value === "system";
  const roots = system ? undefined : findFile(options, "sslrootcert", "root.crt");
  if (roots)
    return {
      ...client,
      ca: [readCertificates(roots).pem],
      crl: readRevocationLists(options),
      publicRoots: false,
    };
  if (!options.mode.startsWith("verify-")) return { ...client, publicRoots: false };
  return { ...client, ca: systemRoots(options.env), publicRoots: true };
}
