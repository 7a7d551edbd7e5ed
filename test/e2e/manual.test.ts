import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BIN, toolgrant } from "../support/cli.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepository } from "../support/git.ts";
import { connector, review, TRACKER_URL, toFiles } from "../support/manifests.ts";
import { createWorld } from "../support/world.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)];
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

test("the tutorial works as it is written", async () => {
  const world = await createWorld({ store: "embedded" });
  const tracker = await world.upstream({ headers: { authorization: "Bearer tutorial-token" } });
  const home = temporaryFolder();
  symlinkSync(BIN, join(home, "toolgrant"));
  const script = matches(read("docs/tutorial.md"), /```sh\n(.*?)```/gs).join("");
  const env = {
    ...createRepository(home).env,
    ...world.env,
    PATH: `${home}:${process.env.PATH}`,
    TRACKER_TOKEN: "tutorial-token",
  };

  const bash = ["-e", "-c", script.replace(TRACKER_URL, tracker.url)];
  const { stdout } = await promisify(execFile)("bash", bash, { cwd: home, env });

  expect(stdout).toMatch(/refused, as it should be.*denied \(argument_not_allowed\).*completed/s);
  expect(tracker.calls).toMatchObject([{ arguments: { key: "PAY-1" } }]);
}, 120_000);

test("the README's plan is what its Grant gives", async () => {
  const { dir, commit, env } = createRepository(temporaryFolder());
  const base = commit(toFiles(connector(), review()));
  commit({ "grant.yaml": matches(read("README.md"), /```yaml\n(.*?)```/gs)[0] });

  const { stdout } = await toolgrant(["plan", "--against", base], { cwd: dir, env });

  expect(read("README.md")).toContain(`\n${stdout.split("\n\n")[0]}\n`);
});

test("the manual names every command, setting and metric", async () => {
  const commands = matches((await toolgrant(["--help"])).stdout, /^ {2}(?!help)([a-z]+) /gm);
  const settings = matches(read("src/io/settings.ts"), /\w\("([A-Z_]+)"/g).map((name) => `TOOLGRANT_${name}`);
  const metrics = [
    ...matches(read("src/io/metrics.ts"), /"toolgrant_(\w+)"/g),
    ...matches(read("src/api/gauges.ts"), /gauge\(\s*metrics,\s*"(\w+)"/g),
  ].map((name) => `toolgrant_${name}`);
  const missing = (names, page) => names.filter((name) => !read(page).includes(`\`${name}\``));

  expect(Math.min(commands.length, settings.length, metrics.length)).toBeGreaterThan(10);
  expect(missing([...commands, ...settings], "docs/cli.md")).toEqual([]);
  expect(missing(metrics, "docs/operations.md")).toEqual([]);
});

test("every link leads to a file, and to a heading in it", () => {
  const anchorsOf = (path) =>
    matches(read(path), /^#+ (.+)$/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    matches(read(page), /\]\((?!https:)([^)]+)\)/g).filter((link) => {
      const [file, anchor] = link.split("#");
      const path = file === "" ? page : join(dirname(page), file);
      return !existsSync(join(ROOT, path)) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
    }),
  );

  expect(broken).toEqual([]);
});
