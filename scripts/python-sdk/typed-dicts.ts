// Turns JSON Schemas into Python annotations, and collects a TypedDict for each object among them.
import { bracketed, docstring, indent, isIdentifier, literal, pascalCase, wrap } from "./syntax.ts";

/** The parts of JSON Schema that decide a type. */
export interface Schema {
  type?: string | string[];
  description?: string;
  format?: string;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: readonly string[];
  patternProperties?: Record<string, Schema>;
  additionalProperties?: boolean | Schema;
}

/** Inputs take any sequence or mapping, since a `list[str]` is no `list[str | Tool]` to a type checker. */
type Direction = "input" | "reply";

interface Field {
  key: string;
  annotation: string;
  description: string | undefined;
}

export interface TypedDicts {
  /** The annotation for a schema. A TypedDict that it needs, and that has no name yet, is called `name`. */
  annotate(schema: Schema, name: string, direction: Direction): string;
  /** The same for a reply, but `name` is always defined afterwards, if only as an alias. */
  define(schema: Schema, name: string): void;
  /** The source of each name, with every name before its first use. */
  definitions: Map<string, string>;
}

const SCALARS: Record<string, string> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  null: "None",
};

/** Objects with the same fields share one TypedDict, however they are described. */
function shapeOf({ properties, required }: Schema, direction: Direction): string {
  return JSON.stringify([direction, properties, required], (key, value) =>
    key === "description" && typeof value === "string" ? undefined : value,
  );
}

function classSource(name: string, bases: string, fields: Field[]): string {
  const body = fields.flatMap(({ key, annotation, description }) => [
    `${key}: ${annotation}`,
    ...(description ? docstring(wrap(description, 2)) : []),
  ]);
  return [`class ${name}(${bases}):`, ...indent(body.length > 0 ? body : ["pass"])].join("\n");
}

/** A class cannot have a field such as `as`, so those need the call syntax. */
function callSource(name: string, fields: Field[], total: string): string {
  const entries = fields.map(({ key, annotation }) => `${literal(key)}: ${annotation}`);
  return bracketed(`${name} = TypedDict("${name}", {`, entries, `}${total})`, 0).join("\n");
}

/** Python 3.10 has no `NotRequired`: the fields of one class are all required or all optional, so bases hold the rest. */
function typedDictSource(name: string, fields: Field[], required: readonly string[]): string {
  const groups = [
    { suffix: "Required", total: "", fields: fields.filter(({ key }) => required.includes(key)) },
    {
      suffix: "Optional",
      total: ", total=False",
      fields: fields.filter(({ key }) => !required.includes(key)),
    },
  ].filter((group) => group.fields.length > 0);
  const fitsClass = (group: { fields: Field[] }): boolean =>
    group.fields.every(({ key }) => isIdentifier(key));
  const own = groups.find(fitsClass);
  const bases = groups
    .filter((group) => group !== own)
    .map((group) => {
      const base = `_${name}${group.suffix}`;
      const source = fitsClass(group)
        ? classSource(base, `TypedDict${group.total}`, group.fields)
        : callSource(base, group.fields, group.total);
      return { base, source };
    });
  const parents = bases.map(({ base }) => base).join(", ") || "TypedDict";
  const main = classSource(name, parents + (own?.total ?? ""), own?.fields ?? []);
  return [...bases.map(({ source }) => source), main].join("\n\n\n");
}

/** What tells one member of a union from the others: the value of its first constant field, if it has one. */
function variantName({ properties = {} }: Schema): string {
  return pascalCase(String(Object.values(properties).find((field) => "const" in field)?.const ?? ""));
}

/** `named` gives the objects of replies that have a name of their own. Others are named after where they first occur. */
export function collectTypedDicts(named: Record<string, Schema>): TypedDicts {
  const preferred = new Map(Object.entries(named).map(([name, schema]) => [shapeOf(schema, "reply"), name]));
  const namesByShape = new Map<string, string>();
  const definitions = new Map<string, string>();

  function typedDict(schema: Schema, suggested: string, direction: Direction): string {
    const shape = shapeOf(schema, direction);
    const known = namesByShape.get(shape);
    if (known) return known;
    let name = preferred.get(shape) ?? suggested;
    const taken = [...namesByShape.values(), ...definitions.keys()];
    for (let serial = 2; taken.includes(name); serial++) name = `${suggested}${serial}`;
    namesByShape.set(shape, name);
    const fields = Object.entries(schema.properties ?? {}).map(([key, field]) => ({
      key,
      annotation: annotate(field, name.replace(/Response$/, "") + pascalCase(key), direction),
      description: field.description ?? field.anyOf?.[0]?.description,
    }));
    definitions.set(name, typedDictSource(name, fields, schema.required ?? []));
    return name;
  }

  function annotate(schema: Schema, name: string, direction: Direction): string {
    const isInput = direction === "input";
    const inner = (part: Schema | boolean | undefined): string =>
      typeof part === "object" ? annotate(part, name.replace(/(?<!s)s$/, ""), direction) : "Any";

    if ("const" in schema || schema.enum)
      return `Literal[${(schema.enum ?? [schema.const]).map(literal).join(", ")}]`;
    const members: Schema[] | undefined =
      schema.anyOf ?? (Array.isArray(schema.type) ? schema.type.map((type) => ({ type })) : undefined);
    if (members) {
      const isAmbiguous = members.filter(({ properties }) => properties).length > 1;
      const each = members.map((one) =>
        annotate(one, name + (isAmbiguous ? variantName(one) : ""), direction),
      );
      return [...new Set(each)].join(" | ");
    }
    if (schema.type === "array") return `${isInput ? "Sequence" : "list"}[${inner(schema.items)}]`;
    if (schema.properties) return typedDict(schema, name, direction);
    if (schema.type === "object") {
      const values = Object.values(schema.patternProperties ?? {})[0] ?? schema.additionalProperties;
      return `${isInput ? "Mapping" : "dict"}[str, ${inner(values)}]`;
    }
    if (isInput && schema.format === "date-time") return "str | datetime";
    return SCALARS[String(schema.type)] ?? "Any";
  }

  function define(schema: Schema, name: string): void {
    const annotation = annotate(schema, name, "reply");
    if (annotation !== name) definitions.set(name, `${name}: TypeAlias = ${annotation}`);
  }

  return { annotate, define, definitions };
}
