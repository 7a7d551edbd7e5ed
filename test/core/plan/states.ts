// Small random states and edits to them, with few names, so that Grants overlap and calls hit the edges of rules.
import fc from "fast-check";
import { digestOf } from "../../../src/core/digest.ts";
import { assumedSnapshot } from "../../../src/core/policy/assumed.ts";
import { buildPolicy } from "../../../src/core/policy/build.ts";
import { decide } from "../../../src/core/policy/decide.ts";
import { compiled } from "../../support/compiled.ts";
import { connector, issuer, review } from "../../support/manifests.ts";
import { placed } from "./planned.ts";

const TOOLS = ["get", "put"];
const one = fc.constantFrom;
export const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
export const several = (...values) => fc.subarray(values, { minLength: 1, maxLength: 2 });
const defined = (object) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));

const KEYS = [
  "a",
  "a-1",
  "a/b",
  "a/b/c",
  "a..b",
  "b",
  "ana",
  "ana/x",
  "https://a.example/x",
  "https://b.example",
];
const TEAM = "${claims.team}";
const textRule = fc.oneof(
  fc.record({ equals: one("a", "a-1", "ana", "${subject}", TEAM) }),
  fc.record({ oneOf: several("a", "a-1", "a/b", "ana", "${subject}", TEAM) }),
  fc.record({
    glob: several("*", "**", "a*", "a-*", "a/*", "a/**", "a..*", "${subject}*", "${subject}/**", `${TEAM}/*`),
  }),
  fc.record({
    path: fc
      .record({
        within: maybe(several("a", "a/b", "${subject}", TEAM)),
        except: maybe(several("a/b", "b", "${subject}", TEAM)),
      })
      .map(defined),
  }),
  fc.record({
    url: fc.record({ origins: several("https://a.example", "https://b.example", `https://${TEAM}.example`) }),
  }),
);
const numberRule = fc.record({ min: maybe(one(1, 5)), max: one(5, 9) }).map(defined);
const ruleOf = (rule) =>
  fc.oneof(
    {
      weight: 6,
      arbitrary: fc.tuple(rule, one({}, {}, { optional: true })).map(([a, b]) => ({ ...a, ...b })),
    },
    { weight: 1, arbitrary: fc.constant({ absent: true }) },
  );
export const textRules = ruleOf(textRule);
export const numberRules = fc.oneof(ruleOf(numberRule), fc.record({ oneOf: several(1, 5, 9) }));
export const rules = fc.record({ key: maybe(textRules), limit: maybe(numberRules) }).map(defined);

export const audience = fc.oneof(
  fc.constant({ everyone: true }),
  fc.record({ groups: several("dev", "ops") }),
  fc.record({ subjects: several("ana", "bo") }),
  fc.record({ groups: several("dev", "ops"), subjects: several("ana", "bo") }),
);
const grantFields = {
  review: one("x", "x", "x", "y"),
  to: audience,
  tools: several(...TOOLS),
  arguments: rules,
  own: fc.oneof(fc.constant({}), fc.constant({}), rules),
  expires: one(undefined, "2027-01-31", "2027-06-30"),
  onRequest: maybe(fc.record({ by: several("fin", "sec"), for: one("1h", "8h") })),
};
/** An edit of a server takes a field from one of its two values to the other. */
const SERVER_VALUES = {
  enabled: [true, false],
  stringBytes: [100, 3],
  tenant: ["acme", "other"],
  onChange: ["block", "allow-compatible"],
  maximum: [100, 1],
  spare: [false, true],
  accept: [["text"], ["image", "text"]],
};
const serverFields = Object.fromEntries(
  Object.entries(SERVER_VALUES).map(([field, [usual, other]]) => [field, one(usual, usual, usual, other)]),
);

const state = fc.record({
  x: fc.record(serverFields),
  y: fc.record(serverFields),
  a: fc.record(grantFields),
  b: maybe(fc.record(grantFields)),
  c: maybe(fc.record(grantFields)),
});

const grantEdit = fc.oneof(
  ...Object.entries(grantFields).map(([field, value]) =>
    fc.record({ name: one("a", "a", "b"), field: fc.constant(field), value }),
  ),
);
const edit = fc.oneof(
  { weight: 7, arbitrary: grantEdit },
  {
    weight: 5,
    arbitrary: fc.record({ name: fc.constant("x"), field: one("maximum", ...Object.keys(SERVER_VALUES)) }),
  },
  { weight: 2, arbitrary: fc.record({ name: one("a", "b", "c"), value: maybe(fc.record(grantFields)) }) },
  { weight: 1, arbitrary: fc.record({ name: one("a", "b"), renamed: fc.constant("d") }) },
);

function edited(before, { name, field, value, renamed }) {
  if (renamed) return { ...before, [name]: undefined, [renamed]: before[name] };
  if (field === undefined) return { ...before, [name]: value };
  if (before[name] === undefined) return before;
  const next = name === "x" ? SERVER_VALUES[field].find((other) => other !== before.x[field]) : value;
  return { ...before, [name]: { ...before[name], [field]: next } };
}

const [CONNECTOR, ISSUER, REVIEW] = compiled(connector(), issuer("corp", { claims: ["team"] }), review())
  .objects.map(({ manifest }) => manifest)
  .sort((a, b) => a.kind.localeCompare(b.kind));

function serverOf(name, { enabled, stringBytes, tenant, onChange, maximum, spare, accept }) {
  const properties = { key: { type: "string" }, limit: { type: "integer", maximum } };
  const definition = { inputSchema: { type: "object", properties } };
  const tools = Object.fromEntries(
    [...TOOLS, ...(spare ? ["spare"] : [])].map((tool) => [
      tool,
      { effect: "read", accept, digest: digestOf({ name: tool, ...definition }), definition },
    ]),
  );
  const limits = defined({ stringBytes });
  return [
    {
      ...CONNECTOR,
      metadata: { name },
      spec: { ...CONNECTOR.spec, enabled, limits, headers: { "x-tenant": tenant } },
    },
    { ...REVIEW, metadata: { name }, spec: { ...REVIEW.spec, connector: name, onChange, tools } },
  ];
}

function grantOf(name, { own, tools, ...spec }) {
  const entries = tools.map((tool) => ({ name: tool, arguments: tool === "get" ? own : {} }));
  return {
    apiVersion: "toolgrant/v1",
    kind: "Grant",
    metadata: { name },
    spec: defined({ ...spec, tools: entries }),
  };
}

function objectsOf({ x, y, ...grants }) {
  const granted = Object.entries(defined(grants)).map(([name, fields]) => grantOf(name, fields));
  // Through JSON, so that the two sides share no object, as when one comes from the database.
  return JSON.parse(JSON.stringify([...serverOf("x", x), ...serverOf("y", y), ISSUER, ...granted])).map(
    placed,
  );
}

/** Live state, and desired state one to three edits away. */
export const transitions = fc
  .tuple(state, fc.oneof(fc.tuple(edit), fc.array(edit, { minLength: 2, maxLength: 3 })))
  .map(([before, edits]) => ({ live: objectsOf(before), desired: objectsOf(edits.reduce(edited, before)) }));

export const CALLERS = ["ana", "bo", "cy"].flatMap((subject, index) =>
  [[], ["dev"], ["ops"]].map((groups) => ({
    subject,
    groups,
    issuer: "corp",
    claims: [{ team: "a" }, { team: "b" }, {}][index],
  })),
);
export const ARGUMENTS = [undefined, ...KEYS].flatMap((key) =>
  [undefined, 0, 1, 5, 9].map((limit) => defined({ key, limit })),
);
export const TIMES = ["2027-01-01", "2027-03-01", "2027-12-01"].map(Date.parse);

export function snapshotOf(objects, holds = []) {
  return assumedSnapshot(buildPolicy(objects.map(({ manifest }) => manifest)), holds);
}

/** Nobody approves anything, or else one approver grants every request for one length of time that it can. */
const APPROVALS = [{}, ...["fin", "sec"].flatMap((approver) => [1, 8].map((hours) => ({ approver, hours })))];

function approvedIn({ policy }, { approver, hours }) {
  const isApproved = ({ spec: { onRequest } }) =>
    onRequest?.by.includes(approver) && hours <= Number.parseInt(onRequest.for, 10);
  return new Set(
    policy.grants.filter(({ grant }) => isApproved(grant)).map(({ grant }) => grant.metadata.name),
  );
}

/** For each caller, tool, time and way of approving, a call that `before` refuses and `after` allows, if there is one. */
export function newlyAllowed(before, after, holds = []) {
  const [was, now] = [snapshotOf(before, holds), snapshotOf(after, holds)];
  const allows = (snapshot, approved, question) =>
    decide(snapshot, { ...question, approved }).kind === "allowed";
  const listings = ["x", "y"]
    .flatMap((connector) =>
      TOOLS.flatMap((tool) =>
        CALLERS.flatMap((caller) => TIMES.map((at) => ({ connector, tool, caller, at }))),
      ),
    )
    .filter((listing) => allows(now, undefined, listing));
  const pairs = APPROVALS.map((way) => [approvedIn(was, way), approvedIn(now, way)]);
  const distinct = new Map(pairs.map((pair) => [JSON.stringify(pair.map((names) => [...names])), pair]));
  return [...distinct.values()].flatMap(([had, has]) =>
    listings.flatMap((listing) => {
      const calls = [undefined, ...ARGUMENTS].map((args) => ({ ...listing, arguments: args }));
      return calls.find((call) => allows(now, has, call) && !allows(was, had, call)) ?? [];
    }),
  );
}
