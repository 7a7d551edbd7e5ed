import { checkOutput } from "../../core/catalog/output.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Limits } from "../../core/manifest/limits.ts";
import type { ReviewedTool } from "../../core/manifest/manifest.ts";
import { count } from "../../core/text/count.ts";
import type { Exchange } from "../../io/mcp/exchange.ts";
import { type Failure, failureOf, rejected } from "./failure.ts";
import { mayHoldSecret, scrubObject } from "./scrub.ts";
import { isDeeperThan, shapeResult } from "./shape.ts";

export type Verdict = { outcome: "completed"; result: JsonObject; bytes: number } | Failure;

interface Expected {
  reviewed: ReviewedTool;
  limits: Limits;
  secret: string | undefined;
}

const RESULT_DEPTH = 128;

/** Marks an error whose `structuredContent` is not what the `outputSchema` describes. */
export const OFF_SCHEMA = "toolgrant/offSchema";

function fitsOutputSchema({ structuredContent, isError }: JsonObject, reviewed: ReviewedTool): boolean {
  if (!isJsonObject(reviewed.definition.outputSchema)) return true;
  return structuredContent === undefined ? isError === true : checkOutput(reviewed, structuredContent);
}

function admit(raw: JsonObject, { reviewed, limits, secret }: Expected): Verdict {
  const reject = (reason: string, askForLess = false): Failure =>
    rejected(reason, reviewed.effect, askForLess);
  if (isDeeperThan(raw, RESULT_DEPTH)) return reject(`it is nested over ${RESULT_DEPTH} levels deep`, true);

  const shaped = shapeResult(raw, reviewed, secret);
  if ("problem" in shaped) return reject(shaped.problem);
  let { result } = shaped;
  let text = JSON.stringify(result);

  if (secret && mayHoldSecret(text, secret)) {
    // Shaped again, since a secret such as "text" would take the structure with it.
    const scrubbed = scrubObject(result, secret);
    const reshaped = shapeResult(scrubbed, reviewed, secret);
    const intact = Object.keys(result).every((key) => key in scrubbed);
    if ("problem" in reshaped || !intact)
      return reject("the connector's credential cannot be removed from it");
    result = reshaped.result;
    text = JSON.stringify(result);
  }

  const bytes = Buffer.byteLength(text);
  if (bytes > limits.resultBytes) {
    const limit = limits.resultBytes.toLocaleString("en-US");
    return reject(`it has ${count(bytes, "byte")}, and the limit is ${limit} (resultBytes)`, true);
  }
  if (fitsOutputSchema(result, reviewed)) return { outcome: "completed", result, bytes };
  if (result.isError !== true) return reject("its structuredContent does not fit the reviewed outputSchema");
  const _meta = { ...(isJsonObject(result._meta) && result._meta), [OFF_SCHEMA]: true };
  return { outcome: "completed", result: { ...result, _meta }, bytes };
}

/** The outcome of one dispatched call, and what its caller may see of it. */
export function checkResult(exchange: Exchange, expected: Expected): Verdict {
  if (exchange.kind === "result") return admit(exchange.result, expected);
  return failureOf(exchange, expected.reviewed.effect, expected.limits);
}
