import { expect, test } from "vitest";
import { accepts, problem } from "./world.ts";

const pathProblem = (path, rule = {}, subject = "ana") =>
  problem({ path: { path: rule } }, { path }, subject);

test.each([
  "",
  "/",
  "/README.md",
  "./src//main.ts",
  "docs/release notes.md",
  "資料/設計／案.md",
  "نامه\u200cها/یک.md",
  "app/[...slug]/page.tsx",
  "notes..txt",
  "100%.md",
  "a%20b.md",
  "C#/Program.cs",
  ".github/workflows/ci.yml",
  ".gitignore",
  "src/environment.ts",
  "src/keys.ts",
])("%j is an ordinary path", (path) => {
  expect(pathProblem(path)).toBeUndefined();
});

test.each([
  "..",
  "../x",
  "docs/..",
  "docs/../docs/a",
  "docs/%2e%2E/x",
  "docs/.%2e%2fx",
  "docs/%252e%252e/x",
  "docs/%25%32%65%25%32%65/x",
  "docs/%u002e%u002e/x",
  "docs\\..\\x",
  "docs%5c..%5cx",
  "docs/．．/x",
  "docs/\u2025/x",
  "docs／..／x",
  "docs/％２ｅ％２ｅ/x",
  "docs/%EF%BC%8E%EF%BC%8E/x",
  "docs/.\u200b./x",
  "docs/.. /x",
  "docs/\u1680../x",
  "docs/..;/x",
  "docs/..?x",
])("%j is a way up", (path) => {
  expect(pathProblem(path)).toBe('has a ".." segment');
});

test.each([
  ["a\nb", /control/],
  ["a\0.md", /control/],
  ["a%00.md", /control/],
  ["a\u2028b", /control/],
  ["docs\\a.md", /backslash/],
  ["%c0%ae%c0%ae/x", /cannot be read/],
  [`%${"25".repeat(20)}2e`, /cannot be read/],
  ["//host/share", /outside the repository/],
  ["C:/Windows", /outside the repository/],
  ["file:///etc/passwd", /outside the repository/],
  ["~/notes", /outside the repository/],
  ["a".repeat(4097), /longer than/],
  [7, /not a string/],
])("odd path %# is refused", (path, expected) => {
  expect(pathProblem(path)).toMatch(expected);
});

test.each([
  ".env",
  "app/.ENV.production",
  "prod.env",
  ".git",
  "vendor/.Git/config",
  ".g\u200cit/config",
  "certs/server.PEM",
  "deploy/id_rsa",
  ".ſſh/config",
  "%2eenv",
  "．env",
  ".env ",
  ".env.",
  "server.pem?raw",
  ".env#x",
  ".env::$DATA",
  ".docker/config.json",
])("%j is a credential file, even within an allowed folder", (path) => {
  expect(pathProblem(`docs/${path}`, { within: ["docs"] })).toBe("names a credential file");
});

test("within compares whole segments from the root, in their exact case", () => {
  const rule = { path: { within: ["/docs/", "src/public"] } };
  for (const path of ["docs", "/docs/a.md", "./docs/a.md", "src/public/x"])
    expect(accepts(rule, path), path).toBe(true);
  for (const path of ["docs-private/a", "Docs/a", "x/docs/a", "src", "/", "", "docs%2Fa"])
    expect(accepts(rule, path), path).toBe(false);
});

test("except holds however the folder is spelled", () => {
  const rule = { within: ["docs"], except: ["docs/Privé"] };
  for (const name of [
    "Privé",
    "PRIVÉ/a",
    "prive\u0301/a",
    "/./privé/a",
    "%70rivé/a",
    "privé./a",
    "privé?x",
    "privé;x/a",
  ])
    expect(pathProblem(`docs/${name}`, rule), name).toBe("is in an excluded folder");
  expect(pathProblem("docs/privé-not/a", rule)).toBeUndefined();
});

test("a subject names one folder and no other", () => {
  const own = { path: { within: ["home/${subject}"] } };
  expect(accepts(own, "home/ana/a")).toBe(true);
  expect(accepts(own, "home/bob/a")).toBe(false);
  for (const subject of ["*", ".", "/", "", "bob/a", "x/../bob"])
    expect(accepts(own, "home/bob/a", subject), subject).toBe(false);
});

test("an exception whose variable cannot be filled in excludes everything", () => {
  const rule = { path: { except: ["reviews/${subject}"] } };
  expect(accepts(rule, "reviews/bob")).toBe(true);
  expect(accepts(rule, "reviews/ana")).toBe(false);
  expect(accepts(rule, "reviews/bob", "a/b")).toBe(false);
});
