// An interface is written as facts, one on each line: `SUBJECT: STATEMENT`.
//
// Most facts are promises, which a later release must keep. A fact that says `requires` is a demand on the user: a
// later release may drop it, and may add one only to a subject that is new.

const DEMAND = ": requires ";

const subjectOf = (fact) => fact.slice(0, fact.indexOf(": "));

/** `auth(type="bearer").secret` is also `auth.secret`, so that an object may become one variant of a union. */
const withoutVariants = (fact) => fact.replace(/(?<=\S)\([^)]*\)/g, "");

/** What users of the `released` interface would find broken in the `current` one. Both are lists of facts. */
export function breakingChanges(released, current) {
  const kept = new Set([...current, ...current.map(withoutVariants)]);
  const lost = released.filter((fact) => !fact.includes(DEMAND) && !kept.has(fact));

  const known = new Set(released);
  const knownSubjects = new Set(released.map(subjectOf));
  const demanded = current.filter(
    (fact) => fact.includes(DEMAND) && !known.has(fact) && knownSubjects.has(subjectOf(fact)),
  );
  return [...lost.map((fact) => `lost: ${fact}`), ...demanded.map((fact) => `new: ${fact}`)];
}

function optionFacts(name, option) {
  const value = option.required ? "takes a value" : option.optional ? "may take a value" : "takes no value";
  const flag = `${name} ${option.long ?? option.short}`;
  return [
    `${flag}: ${value}`,
    // A flag that gains an optional value swallows the argument after it. `grant` gives that argument back.
    ...(flag === "toolgrant grant --pin" ? [`${flag}: takes no value`] : []),
    ...(option.long && option.short ? [`${flag}: also ${option.short}`] : []),
    ...(option.argChoices ?? []).map((choice) => `${flag}: choice ${choice}`),
    ...(option.defaultValue === undefined ? [] : [`${flag}: default ${JSON.stringify(option.defaultValue)}`]),
    ...(option.mandatory ? [`${name}${DEMAND}${option.long}`] : []),
  ];
}

function argumentFacts(name, argument, position) {
  return [
    `${name} argument ${position}: ${argument.name()}`,
    ...(argument.variadic ? [`${name} argument ${position}: takes several words`] : []),
    ...(argument.required ? [`${name}${DEMAND}argument ${position}`] : []),
  ];
}

/** The facts of a commander command and of its subcommands. */
export function commandFacts(command, name = command.name()) {
  // Commander has no public way to read which subcommand is the default.
  const defaultCommand = command._defaultCommandName;
  return [
    `${name}: command`,
    ...command.aliases().map((alias) => `${name}: also ${alias}`),
    ...(defaultCommand ? [`${name}: default command ${defaultCommand}`] : []),
    ...command.registeredArguments.flatMap((argument, index) => argumentFacts(name, argument, index + 1)),
    ...command.options.flatMap((option) => optionFacts(name, option)),
    ...command.commands.flatMap((child) => commandFacts(child, `${name} ${child.name()}`)),
  ];
}

/** Tells one object of a union from the others: by its constant fields, or else by its required ones. */
function variantLabel({ properties, required = [] }) {
  const constants = Object.entries(properties).filter(([, field]) => field.const !== undefined);
  const parts = constants.map(([key, field]) => `${key}=${JSON.stringify(field.const)}`);
  return `(${(parts.length > 0 ? parts : required).toSorted().join(",")})`;
}

/**
 * The facts of a JSON Schema. `direction` is "input" for what users write, where a required field is a demand,
 * and "output" for what they read, where it is a promise.
 */
export function schemaFacts(path, schema, direction) {
  const below = (suffix, child) => schemaFacts(path + suffix, child, direction);
  const variants = schema.anyOf ?? schema.oneOf;
  if (variants) {
    const needsLabels = variants.filter(({ properties }) => properties).length > 1;
    return variants.flatMap((one) => below(needsLabels && one.properties ? variantLabel(one) : "", one));
  }
  // No reader is broken by an output that stops being null.
  if (direction === "output" && schema.type === "null") return [];

  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  const { properties = {}, patternProperties = {}, additionalProperties, items, required = [] } = schema;
  const mapValues = [...Object.values(patternProperties), additionalProperties];
  return [
    ...(values?.map((value) => `value ${JSON.stringify(value)}`) ?? [schema.type ?? "any"].flat()).map(
      (statement) => `${path}: ${statement}`,
    ),
    ...(schema.default === undefined ? [] : [`${path}: default ${JSON.stringify(schema.default)}`]),
    ...required.map((key) => (direction === "input" ? `${path}${DEMAND}${key}` : `${path}.${key}: always`)),
    ...Object.entries(properties).flatMap(([key, field]) => below(`.${key}`, field)),
    ...mapValues.flatMap((value) => (typeof value === "object" ? below(".*", value) : [])),
    ...(items ? below("[]", items) : []),
    ...(schema.allOf ?? []).flatMap((part) => below("", part)),
  ];
}
