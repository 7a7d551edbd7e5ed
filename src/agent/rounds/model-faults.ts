// Says what a failed request to the model means, and who can do something about it.
import { APIConnectionError, APIError } from "openai";
import { Fault } from "../../core/fault.ts";
import { escapeLine } from "../../core/text/escape.ts";
import type { Model } from "./model-settings.ts";

const MAX_REASON_LENGTH = 300;

/** Only some providers give these errors a code, so they are known by their wording too. */
const TOO_LONG =
  /context[ _](length|window|size|limit)|(prompt|input|messages) is too long|input token count|maximum prompt length|reduce the length/i;
const FILTERED = /content_filter|content[ _]?policy|content management policy|was flagged/i;
const NO_CREDIT = /insufficient_quota|credit balance/i;

/** The person who reads a hint in the console's chat cannot change the server's settings. */
const checkSetting = (what: string): string => `Whoever set up the model should check ${what}.`;
const CHECK_URL = checkSetting(
  "that it is running, and its URL (TOOLGRANT_MODEL_URL), which usually ends in /v1",
);

/** All that the endpoint said. A gateway puts the provider's own words beside its message. */
export function refusalText({ message, error }: APIError): string {
  return `${message} ${JSON.stringify(error)}`;
}

/** The fault, if the endpoint objects to the conversation itself, so that no other form of request would help. */
export function conversationFault(error: APIError): Fault | undefined {
  const { status } = error;
  if (status === 401 || status === 429) return undefined;
  if (status === 413 || TOO_LONG.test(refusalText(error)))
    return new Fault(
      "model_failed",
      "The conversation, with its tools and their results, is too long for the model.",
      "Start a new one, offer fewer tools, or ask for less at a time.",
    );
  if (!FILTERED.test(refusalText(error))) return undefined;
  return new Fault(
    "model_failed",
    "The content filter of the model's provider refused the conversation.",
    "Put the question another way. If a tool's result set off the filter, start a new conversation.",
  );
}

function adviceFor(error: APIError, { name }: Model): string {
  const { status } = error;
  if (status === 402 || NO_CREDIT.test(refusalText(error))) return checkSetting("its account's credit");
  if (status === undefined || status === 408 || status === 429 || status >= 500) return "Try again later.";
  if (name === undefined) return checkSetting("whether it needs a name (TOOLGRANT_MODEL)");
  if (status === 400 || status === 422)
    return "If it objects to a tool or a message, ask again without that.";
  return checkSetting(
    "its name (TOOLGRANT_MODEL) and its URL (TOOLGRANT_MODEL_URL), which usually ends in /v1",
  );
}

export function modelFault(error: unknown, model: Model): Fault {
  if (error instanceof Fault) return error;
  const { url, key } = model;
  const failed = (what: string, hint: string): Fault =>
    new Fault("model_failed", `The model endpoint ${new URL(url).host} ${what}`, hint);
  if (error instanceof APIConnectionError) return failed("cannot be reached.", CHECK_URL);
  // This is how `fetch` reports a connection that is lost during the body.
  if (error instanceof TypeError && error.message === "terminated")
    return failed("closed the connection before the reply was complete.", "Try again.");
  if (!(error instanceof APIError)) return failed("sent a reply that cannot be read.", CHECK_URL);
  const fault = conversationFault(error);
  if (fault) return fault;
  // The server's message is left out, because these errors often quote a part of the key.
  if (error.status === 401 || error.status === 403)
    return failed(`refused the key (HTTP ${error.status}).`, checkSetting("its key (TOOLGRANT_MODEL_KEY)"));
  const reason = key === undefined ? error.message : error.message.replaceAll(key, "[key]");
  return failed(`answered: ${escapeLine(reason.slice(0, MAX_REASON_LENGTH))}`, adviceFor(error, model));
}
