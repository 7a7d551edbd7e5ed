// Python's names and layout, as far as the generated files need them.

/** The same as Biome's, and as in sdks/python/pyproject.toml. */
const WIDTH = 110;

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);

export const GENERATED = "# Generated from the list of operations by `npm run reference`. Do not edit.";

export function isIdentifier(name: string): boolean {
  return /^[A-Za-z]\w*$/.test(name) && !KEYWORDS.has(name);
}

export function pascalCase(name: string): string {
  return name.replace(/(?:^|[^A-Za-z0-9]+)(.?)/g, (_, letter: string) => letter.toUpperCase());
}

/** The keyword argument for an input field: `dryRun` is `dry_run`, and `as` is `as_`. `_keywords.py` reverses it. */
export function keywordOf(field: string): string {
  if (!/^[a-z][A-Za-z0-9]*$/.test(field)) throw new Error(`The input field ${field} must be in camelCase.`);
  const name = field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return KEYWORDS.has(name) ? `${name}_` : name;
}

export function literal(value: unknown): string {
  return typeof value === "boolean" ? pascalCase(String(value)) : JSON.stringify(value);
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => line && `    ${line}`);
}

/** Breaks text at spaces, for lines that will be indented `depth` times. */
export function wrap(text: string, depth: number): string[] {
  return text.match(new RegExp(`\\S.{0,${WIDTH - 4 * depth - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

/** A list between brackets: on one line if it fits at that depth, and otherwise one item a line. */
export function bracketed(open: string, items: string[], close: string, depth: number): string[] {
  const line = open + items.join(", ") + close;
  if (line.length + 4 * depth <= WIDTH) return [line];
  return [open, ...indent(items.map((item) => `${item},`)), close];
}

export function docstring(lines: string[]): string[] {
  const escaped = lines.map((line) => line.replace(/\\|"(?=""|$)/g, "\\$&"));
  return (lines.length === 1 ? `"""${escaped[0]}"""` : `"""${escaped.join("\n")}\n"""`).split("\n");
}
