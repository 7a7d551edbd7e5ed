// Each `interface-*` folder beside this file is the interface of a release. Never change or remove one.
import { readdirSync, readFileSync } from "node:fs";
import { Option } from "commander";
import { describe, expect, test } from "vitest";
import { idleProgram } from "../../scripts/reference-tables.ts";
import { temporaryFolder } from "../support/folders.ts";
import { databaseEnvironment } from "../support/postgres.ts";
import { describeInterface } from "./interface.ts";
import { breakingChanges, commandFacts, schemaFacts } from "./interface-facts.ts";

const HERE = new URL(".", import.meta.url);
const RELEASES = readdirSync(HERE, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name.startsWith("interface-"))
  .map(({ name }) => name);

const recorded = (release, file) =>
  readFileSync(new URL(`${release}/${file}`, HERE), "utf8")
    .trimEnd()
    .split("\n");

test("today's interface keeps all that each release offered, and requires nothing more", async () => {
  const today = await describeInterface({ env: await databaseEnvironment(), cwd: temporaryFolder() });

  expect(RELEASES).toContain("interface-692ac39");
  for (const release of RELEASES) {
    for (const file of readdirSync(new URL(release, HERE))) {
      const current = today[file.replace(/\.txt$/, "")] ?? [];
      expect.soft(breakingChanges(recorded(release, file), current), `${release}/${file}`).toEqual([]);
    }
  }
});

describe("the check of commands", () => {
  /** What the check says after `edit` has changed today's command of that name. */
  function afterEditing(name, edit) {
    const program = idleProgram();
    const command = program.commands.find((one) => one.name() === name);
    edit(command, (long) => command.options.find((option) => option.long === long));
    return breakingChanges(recorded("interface-692ac39", "commands.txt"), commandFacts(program));
  }

  test.each([
    ["lost: toolgrant status: command", "status", (command) => command.name("state")],
    ["lost: toolgrant apply --yes: also -y", "apply", (_, flag) => delete flag("--yes").short],
    ["lost: toolgrant history --limit: default 20", "history", (_, flag) => flag("--limit").default(10)],
    [
      "lost: toolgrant plan --format: choice markdown",
      "plan",
      (_, flag) => flag("--format").choices(["text"]),
    ],
    [
      "new: toolgrant resume: requires --reason",
      "resume",
      (_, flag) => flag("--reason").makeOptionMandatory(),
    ],
    [
      "new: toolgrant status: requires --team",
      "status",
      (command) => command.requiredOption("--team <name>"),
    ],
    ["new: toolgrant status: requires argument 1", "status", (command) => command.argument("<name>")],
  ])("reports %s", (change, name, edit) => {
    expect(afterEditing(name, edit)).toEqual([change]);
  });

  test("allows a new flag, a new command with a required flag, and a flag that became optional", () => {
    const changes = afterEditing("revoke", (command, flag) => {
      command.addOption(new Option("--until <time>"));
      command.parent.command("brand-new").requiredOption("--name <name>");
      flag("--reason").makeOptionMandatory(false);
    });

    expect(changes).toEqual([]);
  });
});

describe("the check of schemas", () => {
  const text = { type: "string" };
  const object = (properties, ...required) => ({ type: "object", properties, required });
  const changes = (direction, before, after) =>
    breakingChanges(schemaFacts("x", before, direction), schemaFacts("x", after, direction));

  test("reports a field that is gone, however deep", () => {
    const list = (item) => object({ rows: { type: "array", items: item } });

    expect(changes("output", list(object({ id: text })), list(object({})))).toEqual([
      "lost: x.rows[].id: string",
    ]);
  });

  test("an input may stop being required, and an output may start", () => {
    const [optional, required] = [object({ id: text }), object({ id: text }, "id")];

    expect(changes("input", required, optional)).toEqual([]);
    expect(changes("input", optional, required)).toEqual(["new: x: requires id"]);
    expect(changes("output", optional, required)).toEqual([]);
    expect(changes("output", required, optional)).toEqual(["lost: x.id: always"]);
  });

  test("each variant of a union keeps its own fields, and new variants may require theirs", () => {
    const variant = (type, fields, ...required) => object({ type: { const: type }, ...fields }, ...required);
    const [bearer, header] = ["bearer", "header"].map((type) => variant(type, { secret: text }));
    const before = { anyOf: [bearer, header] };

    expect(changes("input", before, { anyOf: [bearer, variant("header", {})] })).toEqual([
      'lost: x(type="header").secret: string',
    ]);
    expect(changes("input", before, { anyOf: [bearer, header, variant("a", { b: text }, "b")] })).toEqual([]);
    expect(changes("input", bearer, before)).toEqual([]);
  });
});
