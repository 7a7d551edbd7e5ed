// One request to a Sink. Nothing that the receiver answers is quoted, since it could repeat a credential.
import { createHmac, hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { memoize } from "../../core/collections.ts";
import { Fault } from "../../core/fault.ts";
import type { Sink } from "../../core/manifest/manifest.ts";
import { sinkOrigin } from "../../core/manifest/sink.ts";
import type { Problem } from "../../core/status/format.ts";
import { asProblem } from "../../core/status/problem.ts";
import { retryAfterOf } from "../../io/http/retry-after.ts";
import type { Control } from "../control.ts";
import { SINK_FORMATS } from "./formats.ts";
import { readSinkSecrets, type SinkSecrets } from "./secrets.ts";
import { vendorContentType, vendorSetupError } from "./vendors.ts";

export type SendResult =
  | { kind: "delivered"; status: number }
  /** The receiver objects to this body, so sending it again would not help. */
  | { kind: "refused"; problem: Problem }
  /** `retryAfter` is the wait that the receiver asked for, in milliseconds. */
  | { kind: "failed"; problem: Problem; retryAfter: number };

const REQUEST_TIMEOUT = 30_000;
/** Some receivers answer with all that they were sent, and more. */
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

/** Cached briefly, since they may be in Vault. */
const secretsOf = memoize(
  ({ settings, workspace }: Control) =>
    new LRUCache<Sink, SinkSecrets>({
      ttl: 10_000,
      ttlAutopurge: true,
      fetchMethod: (sink) => readSinkSecrets(settings, sink, workspace?.dir),
    }),
);

/** The headers of Standard Webhooks. A body that is sent again has the same id. */
function signatureHeaders(key: Buffer, body: string): Record<string, string> {
  const id = `msg_${hash("sha256", body).slice(0, 32)}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

function statusHint(status: number): string {
  if (status < 400) return "Redirects are not followed: give the Sink the final URL.";
  if (status === 400 || status === 415) return "Check that the receiver takes the Sink's format at this URL.";
  if (status === 401 || status === 403)
    return "Check the Sink's auth and secrets, and that they are current.";
  if (status === 413) return "Raise the receiver's limit on a request's size.";
  if (status === 429)
    return "The receiver is limiting requests. Narrow the Sink's events, or raise that limit.";
  return status < 500
    ? "Check the Sink's URL, and that it is still in use."
    : "Check that the receiver is healthy.";
}

async function judge(sink: Sink, response: Response): Promise<SendResult> {
  const { ok, status } = response;
  if (ok) return { kind: "delivered", status };
  const setupError = status === 400 ? await vendorSetupError(response) : undefined;
  const problem = {
    code: "sink_refused",
    message: `${sinkOrigin(sink)} answered HTTP ${status}.`,
    hint: setupError ?? statusHint(status),
  };
  return (status === 400 || status === 413) && setupError === undefined
    ? { kind: "refused", problem }
    : { kind: "failed", problem, retryAfter: retryAfterOf(response) };
}

async function post(control: Control, sink: Sink, body: string, signal?: AbortSignal): Promise<Response> {
  const { url, headers, signingKey } = await secretsOf(control).forceFetch(sink);
  return control.fetch(url, {
    method: "POST",
    headers: {
      "content-type": vendorContentType(url) ?? SINK_FORMATS[sink.spec.format].contentType,
      ...headers,
      ...(signingKey && signatureHeaders(signingKey, body)),
    },
    body,
    signal,
    timeout: REQUEST_TIMEOUT,
    maxBytes: MAX_ANSWER_BYTES,
  });
}

export async function sendToSink(
  control: Control,
  sink: Sink,
  body: string,
  signal?: AbortSignal,
): Promise<SendResult> {
  const result = await post(control, sink, body, signal).then(
    (response) => judge(sink, response),
    (error): SendResult => {
      if (error instanceof Fault) return { kind: "failed", problem: asProblem(error), retryAfter: 0 };
      throw error;
    },
  );
  // The remedy may be a new secret.
  if (result.kind === "failed") secretsOf(control).delete(sink);
  return result;
}
