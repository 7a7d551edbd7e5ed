const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/**
 * Counts the commas and opening brackets of JSON as its chunks arrive, which is about how many values it has.
 * Parsed, `[{},{},…]` takes twenty times its length, so length alone does not bound memory.
 */
export function jsonValueCounter(): (chunk: Uint8Array) => number {
  let values = 0;
  let inString = false;
  let escaped = false;
  return (chunk) => {
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === COMMA || byte === BRACKET || byte === BRACE) values++;
    }
    return values;
  };
}
