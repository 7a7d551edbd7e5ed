/** Why the text cannot be an upstream's URL, worded to follow the field's name. */
export function urlMistake(text: string): string | undefined {
  if (text.includes("${")) return "has a variable, and none is filled in here. Write the value out.";
  // The URL parser would quietly repair these, and the host might not be the one that a reviewer saw.
  const isPlain = /^https?:\/\/[^/]/i.test(text) && !/[\s\\\p{C}]/u.test(text);
  if (!isPlain || !URL.canParse(text))
    return "must be an http or https URL with no spaces, such as https://mcp.example.com/mcp.";
  if (/^[^/]*\/\/[^/?#]*@/.test(text))
    return "has a user name or password. Remove it: a credential belongs in a Connector's auth.";
  return text.includes("#")
    ? "has a fragment, which is never sent. Remove the # and what follows."
    : undefined;
}

/** One spelling for equal URLs: a lower-case ASCII host, and no default port, dot segment or bare `?`. */
export function normalUrl(text: string): string {
  const url = new URL(text);
  if (url.search === "") url.search = "";
  return url.href;
}
