// Where Splunk and Datadog differ from what a Sink expects of any receiver.

/** Datadog's log intake is the same path at all its sites, and takes one log a line only as plain text. */
export function vendorContentType(url: string): string | undefined {
  return new URL(url).pathname === "/api/v2/logs" ? "text/plain" : undefined;
}

/** The codes with which Splunk's HEC answers 400 whatever the records are. */
const SPLUNK_SETUP_ERRORS = new Map([
  [7, "its token may not write to that index"],
  [10, "it wants a channel"],
  [11, "the channel is not a GUID"],
  [12, "the URL must end in /raw"],
  [14, "acknowledgement is disabled"],
  [16, "it takes no token in the URL"],
  [21, "the token is not valid"],
  [22, "the token is disabled"],
]);

/** What is wrong, if a 400 is about how the receiver is set up. No record is then at fault, so none may be skipped. */
export async function vendorSetupError(response: Response): Promise<string | undefined> {
  const answer = (await response.json().catch(() => null)) as { text?: unknown; code?: unknown } | null;
  const error = typeof answer?.text === "string" && SPLUNK_SETUP_ERRORS.get(Number(answer.code));
  return error ? `Splunk says that ${error}.` : undefined;
}
