import { expect, test } from "vitest";
import { callerFromClaims } from "../../../src/core/policy/claims.ts";
import { compiled } from "../../support/compiled.ts";
import { issuer } from "../../support/manifests.ts";

const TOKEN = { iss: "https://login.acme.example", aud: "toolgrant", sub: "ana" };
const RESOURCE = "https://tools.acme.example/mcp";
const judged = (issuers, claims) =>
  callerFromClaims(compiled(...issuers).policy, { ...TOKEN, ...claims }, RESOURCE);

test.each([
  [
    {},
    { groups: ["b", "a", "b", { c: 1 }, "d\u0000"] },
    { subject: "corp:ana", groups: ["corp:a", "corp:b"] },
  ],
  [{}, { groups: "a", aud: ["other", RESOURCE] }, { groups: ["corp:a"] }],
  [{ groupsClaim: "realm_access.roles" }, { realm_access: { roles: ["a"] } }, { groups: ["corp:a"] }],
  [{ groupsClaim: "https://acme.example/g" }, { "https://acme.example/g": ["a"] }, { groups: ["corp:a"] }],
  [{ groupsClaim: "constructor" }, {}, { groups: [] }],
  [{ subjectClaim: "email" }, { email: "ana@acme.example" }, { subject: "corp:ana@acme.example" }],
  [{ require: { id: "7", amr: "mfa" } }, { id: 7, amr: ["pwd", "mfa"] }, { issuer: "corp" }],
  [{ repositoryClaim: "repository" }, { repository: "acme/api" }, { repository: "acme/api" }],
])("under %j, %j is a caller", (spec, claims, expected) => {
  expect(judged([issuer("corp", spec)], claims)).toMatchObject(expected);
});

test.each([
  [{}, { iss: "https://login.acme.example/other" }, "no Issuer has its url"],
  [{}, { aud: undefined }, "its audience is missing"],
  [{}, { aud: `${RESOURCE}/tracker` }, `not "toolgrant" or "${RESOURCE}"`],
  [{}, { sub: "" }, "not a usable name"],
  [{}, { sub: "ana\u202e" }, "not a usable name"],
  [{}, { groups: Array.from({ length: 1001 }, (_, n) => `g${n}`) }, "over 1000 groups"],
  [{ require: { id: "7" } }, { id: "77" }, 'its claim "id" is "77", not "7"'],
  [{ require: { id: "7" } }, {}, 'its claim "id" is missing'],
  [{ repositoryClaim: "repository" }, { repository: ["acme/api"] }, 'no claim "repository"'],
  [{ subjectClaim: "email" }, { email: "ana@acme.example", email_verified: false }, "not verified"],
])("a token stands for nobody (%#)", (spec, claims, reason) => {
  expect(judged([issuer("corp", spec)], claims)).toContain(reason);
});

test("of the Issuers of one provider, one alone judges a token", () => {
  const sameUrl = [
    issuer("corp", { scopes: ["mcp"], require: { org: "acme" } }),
    issuer("bots", { audience: "bots" }),
  ];
  expect(judged(sameUrl, { aud: "bots" })).toMatchObject({ subject: "bots:ana" });
  expect(judged(sameUrl, { aud: RESOURCE, org: "acme" })).toMatchObject({ subject: "corp:ana" });
  expect(judged(sameUrl, { aud: RESOURCE })).toContain('"org" is missing');
  expect(judged(sameUrl, { aud: ["bots", "toolgrant"] })).toContain("either of two");
});
