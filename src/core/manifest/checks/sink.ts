// Checks a Sink by itself. No message quotes its URL, which may have been pasted with a secret in it.
import { digestOf } from "../../digest.ts";
import { type DeepPartial, type FieldDiagnostic, fieldError, fieldWarning } from "../diagnostics.ts";
import type { WrittenSink } from "../manifest.ts";
import { urlError } from "../values.ts";
import { checkAuth, checkSecret } from "./auth.ts";
import { checkUrl } from "./connector.ts";
import { checkSinkHeader } from "./headers.ts";
import { hasOpaquePart, secretInUrl } from "./secret-url.ts";

type PartialSinkSpec = DeepPartial<WrittenSink["spec"]>;

const USE_URL_SECRET =
  "Keep the URL as a secret, and write urlSecret: { file: NAME } and origin: https://HOST";
const REPLACE_SECRET = "If this was ever committed, replace the secret.";

function* checkPlainUrl(text: string, { auth, signWith }: PartialSinkSpec): Generator<FieldDiagnostic> {
  const path = ["spec", "url"];
  const url = URL.parse(text);
  const secret = url && secretInUrl(url);
  if (secret) {
    yield fieldError("secret_in_url", path, `${secret}. ${USE_URL_SECRET} in its place. ${REPLACE_SECRET}`);
    return;
  }
  yield* checkUrl("url", text);
  if (url && !auth?.secret && !signWith && hasOpaquePart(url)) {
    const detail = `has what looks like a token, and plans show it. If it is one: ${USE_URL_SECRET}.`;
    yield fieldWarning("secret_in_url", path, detail);
  }
}

function* checkOrigin(text: string): Generator<FieldDiagnostic> {
  const url = URL.parse(text);
  const hasMore = url?.protocol.startsWith("http") && url.href !== `${url.origin}/`;
  if (hasMore || urlError(text) !== undefined) {
    const form = "must be only a scheme, a host and perhaps a port, such as https://hooks.slack.com.";
    const rest = hasMore
      ? ` The whole URL belongs in the secret that urlSecret names. ${REPLACE_SECRET}`
      : "";
    yield fieldError("invalid_url", ["spec", "origin"], `${form}${rest}`);
  } else yield* checkUrl("origin", text);
}

function* checkDestination(spec: PartialSinkSpec): Generator<FieldDiagnostic> {
  if (spec.url !== undefined) yield* checkPlainUrl(spec.url, spec);
  if (spec.origin !== undefined) yield* checkOrigin(spec.origin);
  if ("url" in spec) {
    if ("urlSecret" in spec)
      yield fieldError("conflict", ["spec", "urlSecret"], "does not go with url. Keep one.");
    else if ("origin" in spec)
      yield fieldError("conflict", ["spec", "origin"], "goes only with urlSecret. Remove it.");
  } else if (!("urlSecret" in spec)) {
    yield fieldError("missing_field", ["spec"], "needs url, or urlSecret with its origin. Add one.");
  } else if (!("origin" in spec)) {
    const detail =
      "is missing. With urlSecret, it says in git where records go: add the URL's scheme and host, such as https://hooks.slack.com.";
    yield fieldError("missing_field", ["spec", "origin"], detail);
  }
}

function* checkSecrets({ urlSecret, auth, signWith }: PartialSinkSpec): Generator<FieldDiagnostic> {
  yield* checkSecret(urlSecret, ["spec", "urlSecret"]);
  yield* checkSecret(signWith, ["spec", "signWith"]);
  if (signWith && [urlSecret, auth?.secret].some((sent) => sent && digestOf(sent) === digestOf(signWith))) {
    const detail =
      "is also sent with each request, so whoever sees one can forge the signature. Sign with a secret of its own.";
    yield fieldWarning("secret_reused", ["spec", "signWith"], detail);
  }
}

export function* checkSink(spec: PartialSinkSpec): Generator<FieldDiagnostic> {
  const { auth = {} } = spec;
  yield* checkDestination(spec);
  yield* checkAuth(auth);
  if (auth.header !== undefined) yield* checkSinkHeader(auth.header);
  yield* checkSecrets(spec);
}
