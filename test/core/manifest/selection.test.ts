import { expect, test } from "vitest";
import { selectFiles } from "../../../src/core/manifest/selection.ts";

const entry = (path, type = "file", size = 1) => ({ path, type, size });
const selectedPaths = (paths, ignoreText) =>
  selectFiles(
    paths.map((path) => entry(path)),
    ignoreText,
  ).read.map(({ path }) => path);
const unreadDiagnostics = (entries, ignoreText) =>
  selectFiles(entries, ignoreText).unread.map(({ diagnostics: [{ file, severity, code }], incomplete }) => [
    file,
    severity,
    code,
    incomplete,
  ]);

test("YAML files at any depth are read in order, and hidden ones are not", () => {
  const paths = ["z.yaml", "a/b/c.YML", "a.json", "a.yaml.bak", ".a.yaml", ".github/ci.yml", "a/.b/c.yaml"];
  expect(selectedPaths(paths)).toEqual(["a/b/c.YML", "z.yaml"]);
});

test("the ignore file follows git's rules, however it was saved", () => {
  const paths = ["drafts/a.yaml", "Drafts/a.yaml", "ci.yaml", "a/ci.yaml", "a/x.tmp.yaml", "a/keep.tmp.yaml"];
  const text = "drafts/\n# note\n/ci.yaml\n*.tmp.yaml\n!keep.tmp.yaml\n!drafts/a.yaml\n";
  for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    expect(selectedPaths(paths, saved)).toEqual(["Drafts/a.yaml", "a/ci.yaml", "a/keep.tmp.yaml"]);
  }
});

test("what is not read is reported, unless it is ignored", () => {
  const entries = [
    entry("a.yaml", "symlink"),
    entry("b", "symlink"),
    entry("c", "submodule"),
    entry("d.yaml", "file", 9e6),
  ];
  expect(unreadDiagnostics(entries)).toEqual([
    ["a.yaml", "error", "symlink", true],
    ["b", "warning", "symlink", false],
    ["c", "warning", "submodule", false],
    ["d.yaml", "error", "file_too_large", true],
  ]);
  expect(selectFiles(entries, "*.yaml\nb\nc/")).toEqual({ read: [], unread: [] });
});

test("control characters in a file name are escaped", () => {
  expect(unreadDiagnostics([entry("a\u001b[2K\n.yaml"), entry("b\r", "symlink")])).toEqual([
    ["a\\u{1b}[2K\\u{a}.yaml", "error", "file_name", true],
    ["b\\u{d}", "warning", "symlink", false],
  ]);
});

test("no file is read if the ignore file is unreadable", () => {
  const utf16 = Buffer.from("a.yaml", "utf16le").toString();
  expect(selectedPaths(["a.yaml"], utf16)).toEqual([]);
  expect(unreadDiagnostics([entry("a.yaml")], utf16)).toEqual([
    [".toolgrantignore", "error", "encoding", true],
  ]);
  expect(unreadDiagnostics([entry(".toolgrantignore", "symlink")])).toEqual([
    [".toolgrantignore", "error", "symlink", true],
  ]);
});
