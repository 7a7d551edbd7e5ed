// Removes query parameters from the URLs in a result. A URL with a token lets its holder fetch a file from the
// upstream directly, past every rule and with no receipt.
import { isJsonObject, type Json, type JsonObject, mapValues } from "../../core/json.ts";

/** `&` as it is written plainly, in HTML, and in the JSON of Go's encoder. */
const AMPERSAND = String.raw`&(?:amp;)?|\\{1,4}u0026`;
const VALUE = String.raw`[^\s"'<>)&#\\]*`;

/** The template's schema allows no character in a name that a pattern treats as special. */
export function parameterRemover(names: readonly string[]): (text: string) => string {
  const parameter = `(?:${names.join("|")})=${VALUE}`;
  const later = new RegExp(`(?:${AMPERSAND})${parameter}`, "gi");
  const first = new RegExp(`\\?${parameter}(${AMPERSAND})?`, "gi");
  return (text) => text.replace(later, "").replace(first, (_, more?: string) => (more ? "?" : ""));
}

/**
 * Cleans every string but the body of an embedded resource, which is the file that was asked for. It recurses, so
 * the depth must have been checked.
 */
export function withoutUrlParameters(result: JsonObject, names: readonly string[]): JsonObject {
  const remove = parameterRemover(names);
  const clean = (value: Json): Json => {
    if (typeof value === "string") return remove(value);
    if (Array.isArray(value)) return value.map(clean);
    return isJsonObject(value) ? mapValues(value, clean) : value;
  };
  const cleanResource = (resource: JsonObject): Json =>
    mapValues(resource, (value, key) => (key === "text" ? value : clean(value)));
  const cleanBlock = (block: Json): Json =>
    isJsonObject(block)
      ? mapValues(block, (value, key) =>
          key === "resource" && isJsonObject(value) ? cleanResource(value) : clean(value),
        )
      : block;
  return mapValues(result, (value, key) =>
    key === "content" && Array.isArray(value) ? value.map(cleanBlock) : clean(value),
  );
}
