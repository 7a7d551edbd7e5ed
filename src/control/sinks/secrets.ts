import { Fault } from "../../core/fault.ts";
import type { SecretRef, Sink } from "../../core/manifest/manifest.ts";
import { describeSecret } from "../../core/manifest/secret.ts";
import { readSecret } from "../../io/secrets/source.ts";
import type { Settings } from "../../io/settings.ts";

/** Nothing of this may appear in a message: the URL is often a credential too. */
export interface SinkSecrets {
  url: string;
  headers: Record<string, string>;
  signingKey: Buffer | undefined;
}

/** As Standard Webhooks writes a key. */
const SIGNING_SECRET = /^(?:whsec_)?([A-Za-z0-9+/]{2,}={0,2})$/;

function unusable(ref: SecretRef, problem: string, hint: string): Fault {
  return new Fault("secret_unavailable", `The ${describeSecret(ref)} ${problem}.`, hint);
}

/** The origin is in git, so that whoever can change the secret cannot send the records elsewhere. */
function checkedUrl(text: string, ref: SecretRef, origin: string): string {
  const url = URL.parse(text);
  if (url?.origin === origin && !url.username && !url.password) return text;
  throw unusable(
    ref,
    `does not hold a URL that starts with ${origin}`,
    "Put the whole URL in it, with no user name or password, or correct the Sink's origin.",
  );
}

function decodeSigningKey(text: string, ref: SecretRef): Buffer {
  const base64 = SIGNING_SECRET.exec(text)?.[1];
  if (base64 !== undefined) return Buffer.from(base64, "base64");
  throw unusable(
    ref,
    "does not hold a signing key, which is whsec_ and then base64",
    'Make one with `echo "whsec_$(openssl rand -base64 32)"`.',
  );
}

/** Throws the Fault `secret_unavailable` if a secret cannot be read or used. */
export async function readSinkSecrets(
  settings: Settings,
  { spec }: Sink,
  configDir: string | undefined,
): Promise<SinkSecrets> {
  const read = (ref: SecretRef): Promise<string> => readSecret(ref, settings, configDir);
  const { auth, signWith } = spec;
  const headers: SinkSecrets["headers"] = {};
  if (auth.type === "bearer") headers.authorization = `${auth.scheme} ${await read(auth.secret)}`;
  if (auth.type === "header") headers[auth.header] = await read(auth.secret);
  return {
    url: "url" in spec ? spec.url : checkedUrl(await read(spec.urlSecret), spec.urlSecret, spec.origin),
    headers,
    signingKey: signWith && decodeSigningKey(await read(signWith), signWith),
  };
}
