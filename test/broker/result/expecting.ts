import { checkResult } from "../../../src/broker/result/check.ts";
import { toolDigest } from "../../../src/core/catalog/digests.ts";
import { DEFAULT_LIMITS } from "../../../src/core/manifest/limits.ts";

/** What `checkResult` is told about a tool. */
export function expecting({ effect = "write", accept = ["text"], outputSchema, limits, secret } = {}) {
  const definition = { inputSchema: { type: "object" }, ...(outputSchema && { outputSchema }) };
  return {
    reviewed: { effect, accept, digest: toolDigest("echo", definition), definition },
    limits: { ...DEFAULT_LIMITS, ...limits },
    secret,
  };
}

export const verdictOn = (result, options) => checkResult({ kind: "result", result }, expecting(options));
export const textResult = (text) => ({ content: [{ type: "text", text }] });
