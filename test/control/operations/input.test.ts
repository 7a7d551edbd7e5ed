import Type from "typebox";
import { expect, test } from "vitest";
import { duration, Principal, Time } from "../../../src/control/operations/fields.ts";
import { validateInput } from "../../../src/control/operations/input.ts";
import { nameSchema } from "../../../src/core/manifest/kinds/common.ts";
import { closedObject } from "../../../src/core/typebox.ts";

const Input = Type.Partial(
  closedObject({
    ttl: duration("How long."),
    since: Time,
    limit: Type.Integer({ minimum: 1 }),
    effect: Type.Enum(["read", "write"]),
    to: closedObject({ project: nameSchema("Its name."), groups: Type.Optional(Type.Array(Principal)) }),
  }),
);

test.each([
  [{ ttl: "90" }, '"ttl" must be a whole number with a unit, such as 30 minutes, 12h or 90 days'],
  [{ since: "yesterday" }, '"since" must be a time such as 2027-03-31T17:00:00Z'],
  [{ limit: 0 }, '"limit" must be at least 1'],
  [{ effect: "both" }, '"effect" must be read or write'],
  [{ to: {} }, '"to.project" is required'],
  [{ to: { project: "a", groups: [""] } }, '"to.groups.0" must not be empty'],
  [
    { to: { project: "My Project" } },
    '"to.project" must be lower-case letters, digits and hyphens, starting and ending with a letter or digit',
  ],
])("the refusal of %j says what the field takes", (input, sentence) => {
  expect(() => validateInput(Input, input)).toThrow(
    expect.objectContaining({ code: "invalid_input", message: `The field ${sentence}.` }),
  );
});

test("a duration may be typed in words", () => {
  expect(validateInput(Input, { ttl: "90 days" })).toEqual({ ttl: "90 days" });
});
