// Arbitrary text for the parsers of manifests' values, flags and settings. Globs, patterns, YAML, catalogs and
// results have such tests beside their others.
import { posix } from "node:path";
import { expect, test } from "vitest";
import { applyRuleFlags } from "../../src/cli/authoring/rule-flags.ts";
import { parseTimeFlag, parseToolArguments } from "../../src/cli/flag-values.ts";
import { LINK_PATTERN, parseLink } from "../../src/control/audit/links.ts";
import { validateInput } from "../../src/control/operations/input.ts";
import { PAGING, paginate } from "../../src/control/operations/paging.ts";
import { formatRepositoryUrl, parseRepositoryUrl } from "../../src/core/manifest/repository.ts";
import {
  normaliseTime,
  normaliseUrl,
  parseInstant,
  parseRate,
  RATE_PATTERN,
  urlError,
} from "../../src/core/manifest/values.ts";
import { compileGlob } from "../../src/core/policy/conditions/glob.ts";
import { compilePath } from "../../src/core/policy/conditions/path.ts";
import { compileOrigins } from "../../src/core/policy/conditions/url.ts";
import { parseHoldTarget } from "../../src/core/policy/holds.ts";
import { normaliseHoldTarget } from "../../src/core/policy/typed-holds.ts";
import { fillVariables } from "../../src/core/policy/variables.ts";
import { parseDuration } from "../../src/core/text/duration.ts";
import { closedObject } from "../../src/core/typebox.ts";
import { parseGitRemote, pullRequestUrl } from "../../src/io/git/remote.ts";
import { parseNetworkRules } from "../../src/io/http/rules.ts";
import { parseDatabaseUrl } from "../../src/io/postgres/drivers/url.ts";
import { readSettings } from "../../src/io/settings.ts";
import { expectSound, mangled } from "./mangled.ts";

const ANA = { subject: "ana", groups: [] };
const UNITS = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5, second: 1e3, minute: 6e4, hour: 36e5, day: 864e5 };
const unless = (problem, value) => (problem ? undefined : value);

/** By name: good examples, the parser, and what must hold of whatever it accepts. */
const PARSERS = {
  durations: [
    ["30s", "500ms", "7d"],
    parseDuration,
    (time, text) => expect(time).toBe(Number.parseInt(text, 10) * UNITS[text.replace(/^\d+/, "")]),
  ],
  rates: [
    ["60/minute", "1/day"],
    (text) => unless(!new RegExp(RATE_PATTERN).test(text), parseRate(text)),
    ({ calls, window }, text) =>
      expect([calls > 0, window]).toEqual([true, UNITS[text.replace(`${calls}/`, "")]]),
  ],
  times: [
    ["2027-02-28", "2027-03-31T17:00:00.25+05:30", "9999-12-31 23:59:59z"],
    parseInstant,
    (instant, text) =>
      expect([Date.parse(text), parseInstant(normaliseTime(text))]).toEqual([instant, instant]),
  ],
  "times in flags": [
    ["999999999d", "2027-03-31"],
    (text) => parseTimeFlag("--since", text),
    (time) => expect(time).toMatch(/^[1-9]\d{3}-.*Z$/),
  ],
  "a Connector's URL": [
    ["https://mcp.example.com:443/a/../mcp?x=1", "http://[::1]/"],
    (text) => (urlError(text) ? undefined : normaliseUrl(text)),
    (url) => {
      expect(new URL(url)).toMatchObject({ username: "", password: "", hash: "" });
      expect(normaliseUrl(url)).toBe(url);
    },
  ],
  "a repository's URL": [
    ["https://github.com/acme/lib-*", "https://git.example:8443/a/b/c.git"],
    parseRepositoryUrl,
    (place) =>
      expect(`/${place.owner}/${place.name}`).toBe(
        posix.normalize(formatRepositoryUrl(place).replace(/^.+?\/\/[^/]+/, "")),
      ),
  ],
  "a path under a rule": [
    ["src/a/b.ts", "/src/./x", "src/../.env", "src/keys/a"],
    (text) => unless(compilePath({ within: ["src"], except: ["src/keys"] })(text, ANA), text),
    (path) => {
      const read = posix.resolve(
        "/repository",
        `./${decodeURIComponent(path.replace(/%(?![0-7][\da-f])/gi, "%25"))}`,
      );
      expect(`${read}/`).toMatch(/^\/repository\/src\/(?!keys\/|\.env\/)/);
    },
  ],
  "a URL under a rule": [
    ["https://docs.example/a?b#c", "https://docs.example:443", "https://docs.example@other.example"],
    (text) => unless(compileOrigins(["https://docs.example"])(text, ANA), text),
    (url) => expect(new URL(url)).toMatchObject({ origin: "https://docs.example", username: "" }),
  ],
  "a glob's own text": [
    ["PAY-*", "**-1", "P*Y-1"],
    (glob) => unless(!compileGlob(glob)("PAY-1", ANA), glob),
    (glob) => expect("PAY-1").toMatch(new RegExp(`^${glob.replace(/\*+/g, ".*")}$`)),
  ],
  variables: [
    ["users/${subject}/a", "${project}"],
    (text) => fillVariables(text, ANA),
    (value, text) => expect(value).toBe(text.replace(/\$\{subject\}/g, "ana")),
  ],
  "hold targets": [
    ["Grant/reads", "subject/corp:a/b@c", "tool/wiki/a/b", "credential/wiki@2026-12"],
    (text) => parseHoldTarget(normaliseHoldTarget(text)),
    ({ kind, connector, name, revision }, text) => {
      const rest = revision ? `${connector}@${revision}` : [connector, name].filter(Boolean).join("/");
      expect(`${kind}/${rest}`).toBe(normaliseHoldTarget(text));
    },
  ],
  "rule flags": [
    ["limit={max: 50}", 'get:key={glob: ["a*"], oneOf: [&a x, *a]}', "a={b: &b [*b]}"],
    (text) => {
      const ruled = applyRuleFlags(["get"], undefined, undefined, { rule: [text], equals: [`x${text}`] });
      return unless(ruled.problems.length > 0, ruled);
    },
    (ruled) => expect(JSON.stringify(ruled)).toContain('"equals"'),
  ],
  "arguments in a flag": [
    ['{"key": "PAY-1"}', "[]"],
    parseToolArguments,
    (args, text) => expect([text.trim()[0], args]).toEqual(["{", JSON.parse(text)]),
  ],
  cursors: [
    ["0", "2", "100"],
    (cursor) => paginate([0, 1, 2, 3, 4], validateInput(closedObject(PAGING), { cursor, limit: 2 })),
    ({ page }, cursor) => expect(page).toEqual([0, 1, 2, 3, 4].filter((n) => n >= cursor && n - 2 < cursor)),
  ],
  "a chain's head": [
    [`12:${"a".repeat(64)}`],
    (text) => unless(!new RegExp(LINK_PATTERN).test(text), parseLink(text)),
    ({ seq, hash }, text) => expect(`${seq}:${hash}`).toBe(text.replace(/^0+(?=\d)/, "")),
  ],
  "network rules": [
    ["10.0.0.0/8", "mcp.corp.example=10.1.2.3", "::ffff:10.0.0.0/104", "fd00::/8"],
    (entry) => parseNetworkRules({ allowNetworks: [entry], allowHttp: false }).allowed[0],
    ({ host, network: [base, prefix] }, entry) => {
      const written = /:[^=]*$/.test(entry) ? 128 : 32;
      expect(base.toByteArray().length * 8 - prefix).toBe(
        written - (entry.match(/\/(\d+)$/)?.[1] ?? written),
      );
      expect(Boolean(host)).toBe(entry.includes("="));
    },
  ],
  "the database's URL": [
    ["postgres://ana:sesame@db.example:5432/grants?application_name=a"],
    (url) => parseDatabaseUrl(url, {}).name,
    (name, url) => expect(name).not.toContain(url.match(/^\w+:\/\/[^:/?]*:([^@]*sesame[^@]*)@/)?.[1] ?? "\0"),
  ],
  "a git remote": [
    ["https://ana:opensesame@github.com/acme/access.git", "git@gitlab.com:acme/access"],
    (text) => pullRequestUrl(parseGitRemote(text, "/").name, "main", "a/b#c") ?? undefined,
    (page, text) => {
      expect(page).toMatch(/^https:\/\/(github|gitlab)\./);
      if (/^https:\/\/[^/]*opensesame[^/]*@/.test(text))
        expect(page.split("/")[2]).not.toContain("opensesame");
    },
  ],
  settings: [
    ["CALLS_PER_CALLER=256", "PUBLIC_URL=https://a.example/", "RECORD=arguments,results", "STRICT=true"],
    (text) => readSettings({ [`TOOLGRANT_${text.split("=")[0]}`]: text.slice(text.indexOf("=") + 1) }),
    ({ callsPerCaller, publicUrl = "http://a", record }) => {
      expect(Number.isSafeInteger(callsPerCaller) && callsPerCaller > 0).toBe(true);
      expect(new URL(publicUrl).protocol).toMatch(/^https?:$/);
      expect(["arguments", "results"]).toEqual(expect.arrayContaining(record));
    },
  ],
};

test.for(Object.keys(PARSERS))("%s: any text is refused cleanly, or read soundly", async (name) => {
  const [examples, parse, check] = PARSERS[name];
  await expectSound(mangled(examples), parse, check);
});
