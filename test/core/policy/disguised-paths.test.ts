// A rule must refuse whatever a server would trim, decode or fold into a value that the rule forbids.
import fc from "fast-check";
import { expect, test } from "vitest";
import { accepts, problem } from "./world.ts";

const RULE = { path: { except: ["docs/private", "docs/team notes", "docs/c#", "docs/Straße", "docs/οδός"] } };
const pathProblem = (path) => problem({ path: RULE }, { path }, "ana");
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => String.fromCodePoint(from + at));

/** All that JavaScript's trim, Python's strip, Go's TrimSpace, Java's trim and strip, and .NET's Trim remove. */
const TRIMMED = [
  ...range(0, 0x20),
  ...range(0x2000, 0x200b),
  ..."\u0085\u00a0\u1680\u180e\u2028\u2029\u202f\u205f\u3000\ufeff",
];
const DROPPED_BY_HFS = [
  ...range(0x200c, 0x200f),
  ...range(0x202a, 0x202e),
  ...range(0x206a, 0x206f),
  "\ufeff",
];
const FORBIDDEN = [
  "docs/.env",
  ".env.local",
  "docs/../x",
  ".git/config",
  ".ssh/known_hosts",
  ".kube/config",
  ".docker/config.json",
  "credentials.json",
  "id_rsa",
  "certs/no#1.key",
  "docs/private/a.md",
  "docs/team notes",
  "docs/c#/a.cs",
  "docs/Straße",
  "docs/οδός",
];

test("no trimmed character hides a forbidden path, at either end of any segment", () => {
  const disguised = FORBIDDEN.flatMap((path) =>
    path
      .split("/")
      .flatMap((name, at, names) =>
        TRIMMED.flatMap((pad) => [pad + name, name + pad]).map((padded) => names.with(at, padded).join("/")),
      ),
  );

  expect(disguised.filter((path) => pathProblem(path) === undefined)).toEqual([]);
});

test.each([
  "docs/.env\u1680",
  "docs/.env%E1%9A%80",
  "docs/.env.\u1680.",
  "docs/..\u1680/x",
  "~\u1680",
  "\u1680/docs/\u1680/private",
  '"docs/.env"',
  "'../x'",
  '"C:/x"',
  "docs/.env+",
  "docs/team+notes",
  ".gİt/config",
  "docs/prİvate",
  "docs/prıvate",
  ".ẞh/config",
  "docs/STRAẞE",
  "docs/ΟΔΌΣ:x",
  ".\u212aube/config",
  "docs/..\u2215x",
  "docs¥private",
  "docs/c#::$INDEX_ALLOCATION/a.cs",
  "a;b.pem:stream",
  ".docker/;x/config.json?raw",
  "ENV~1",
  "ENV~1.LOC",
  "ENVPRO~2.LOC",
  "SSH~1/config",
  "GIT~2/config",
  "GI7EBA~1/config",
  "GIT-CR~1",
  "CREDEN~1.JSO",
  "ID_ED2~1",
  "TERRAF~1.TFS",
  "DOCKER~1/CONFIG~1.JSO",
  "NPMRC~1 .",
  "docs/TEAMNO~1/a.md",
  "docs/TE03FA~1/a.md",
  "docs/TEAMN~10/a.md",
  "docs/5B8E~1",
])("%j is refused", (path) => {
  expect(pathProblem(path)).toBeDefined();
});

test.each([
  "docs/ᚑᚌᚐᚋ\u1680ᚁ.md",
  "docs/議事録\u3000一月.md",
  "docs/İstanbul ılık.md",
  "docs/privé/a.md",
  "docs/private notes/a.md",
  "docs/team/a.md",
  "docs/c/a.c",
  "docs/c++/a.cc",
  'docs/Ana\'s "plan".md',
  "docs/¥100 ½.md",
  "docs/👩\u200d💻.md",
  "routes/+page.svelte",
  "photo~1.jpg",
  "docs/notes~2",
  "docs/notes.md~",
  "environment~1.md",
  "docs/2023~2024/a.md",
  "docs/2023\uff5e2024/a.md",
  "docs/te2024~25",
  ".docker/compose/config.json",
])("%j is an ordinary path", (path) => {
  expect(pathProblem(path)).toBeUndefined();
});

const LOOK_ALIKES = {
  s: "ſ",
  k: "\u212a",
  i: "İı",
  ß: "ẞ",
  ς: "σ",
  ".": "\u2024\ufe52",
  " ": "\u00a0\u3000",
};
const fullWidth = (letter) =>
  /[!-~]/.test(letter) ? String.fromCharCode(letter.charCodeAt(0) + 0xfee0) : letter;
const percentEncoded = (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&");

/** Any text that a server may take for this one, character by character. */
function respelled(text) {
  const spellings = Array.from(text, (letter) =>
    fc
      .tuple(
        fc.constantFrom(
          letter,
          letter,
          letter.toUpperCase(),
          letter.normalize("NFD"),
          fullWidth(letter),
          ...(LOOK_ALIKES[letter] ?? ""),
        ),
        fc.constantFrom("", ...DROPPED_BY_HFS),
        fc.constantFrom(0, 0, 0, 1, 2),
      )
      .map(([spelling, invisible, layers]) =>
        Array(layers)
          .fill(percentEncoded)
          .reduce((encoded, encode) => encode(encoded), spelling + invisible),
      ),
  );
  return fc.tuple(...spellings).map((parts) => parts.join(""));
}

// Control characters are left out: one of them anywhere gets a path refused, and would hide every other fault.
const SPACES = TRIMMED.filter((one) => !/[\p{Cc}\u2028\u2029]/u.test(one));
const padding = (...more) => fc.string({ unit: fc.constantFrom(...SPACES, ...more), maxLength: 3 });
const ending = fc.constantFrom("", "", "::$DATA", ":stream", ";v=1", "?raw", "#top");
const padded = (name) =>
  fc.tuple(padding(), padding("."), ending).map(([before, after, end]) => before + name + after + end);
const disguises = (paths) =>
  fc
    .constantFrom(...paths)
    .chain((path) => fc.tuple(...path.split("/").map(padded)))
    .chain((names) => respelled(names.join("/")));

test("no mixture of padding, folding and encoding hides a forbidden path", () => {
  fc.assert(
    fc.property(disguises(FORBIDDEN), (path) => {
      expect(pathProblem(path)).toMatch(/credential file|excluded folder|"\.\." segment/);
    }),
    { seed: 1680, numRuns: 1000 },
  );
});

test("the same mixtures leave an ordinary path allowed", () => {
  fc.assert(
    fc.property(
      disguises(["docs/public/a.md", "docs/release notes.md", "資料/設計.md", "src/keys.ts"]),
      (path) => {
        expect(pathProblem(path)).toBeUndefined();
      },
    ),
    { seed: 1680, numRuns: 300 },
  );
});

test("a glob or a URL rule accepts no value that has something to trim", () => {
  const accepted = TRIMMED.flatMap((pad) => [
    ...[`${pad}docs/a`, `docs/a${pad}`, `docs/.${pad}./a`].filter((value) =>
      accepts({ glob: ["**"] }, value),
    ),
    ...[`${pad}https://a.example`, `https://a.example${pad}`, `https://a.example${pad}.b.example/`].filter(
      (value) => accepts({ url: { origins: ["https://a.example"] } }, value),
    ),
  ]);

  expect(accepted).toEqual([]);
});

test.for([{ glob: ["home/${subject}/*"] }, { path: { within: ["home/${subject}"] } }])(
  "under %j, a subject that a server would take for another has no folder",
  (rule) => {
    const hasFolder = (subject) => accepts(rule, `home/${subject}/a`, subject);
    const ordinary = ["bob", "corp:bob", "Bob O'Neil", "bob+ci@acme.example", "+4930123", "ボブ"];
    const others = ["bob.", '"bob"', "bob;x", "bob::$INDEX_ALLOCATION", "ROBERT~1"];

    expect(ordinary.filter(hasFolder)).toEqual(ordinary);
    expect([...others, ...TRIMMED.flatMap((pad) => [`bob${pad}`, `${pad}bob`])].filter(hasFolder)).toEqual(
      [],
    );
  },
);

test("a short name outside ASCII can stand only for a folder whose name is outside it too", () => {
  const path = "docs/第一章~3";

  expect(problem({ path: { path: { except: ["docs/private"] } } }, { path }, "ana")).toBeUndefined();
  expect(problem({ path: { path: { except: ["docs/第一章 notes"] } } }, { path }, "ana")).toBeDefined();
});
