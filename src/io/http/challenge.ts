// Reads a `WWW-Authenticate` header (RFC 9110, section 11.6.1).

/** A word, with a value if it is a parameter. A quoted value is consumed whole, so nothing in it is read as a name. */
const ITEM = /([^\s,="]+)(?:[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

/** The value of a parameter, from the first challenge that has it. */
export function challengeParameter(header: string, name: string): string | undefined {
  for (const [, word = "", inQuotes, bare] of header.matchAll(ITEM)) {
    const value = inQuotes?.replace(/\\(.)/g, "$1") ?? bare;
    if (word.toLowerCase() === name && value !== undefined) return value;
  }
  return undefined;
}
