import { expect, test } from "vitest";
import { compile } from "../../../src/core/compile/compile.ts";
import { unreadFile } from "../../../src/core/manifest/parsed-file.ts";
import { holdsForInvalidCommit } from "../../../src/core/plan/invalid-commit.ts";
import { compileFiles, PROFILE } from "../../support/compiled.ts";
import { connector, grant, toFiles, toYaml } from "../../support/manifests.ts";
import { tracker } from "./planned.ts";

const LIVE = toFiles(...tracker(grant("a"), grant("b")));
const UNPARSEABLE = "kind: [";

function holdsAfter(edits, live = LIVE, unread = []) {
  const kept = Object.entries({ ...live, ...edits }).filter(([, text]) => text !== null);
  return holdsForInvalidCommit(
    compile([...compileFiles(Object.fromEntries(kept)).files, ...unread], PROFILE),
    compileFiles(live).objects,
  );
}

test.each([
  [
    "its file is gone, and another is unreadable",
    { "grants/a.yaml": null, "x.yaml": UNPARSEABLE },
    ["grant/a"],
  ],
  ["its file parses without it", { "grants/a.yaml": "# gone\n", "grants/b.yaml": UNPARSEABLE }, ["grant/a"]],
  ["its own file is unreadable", { "grants/a.yaml": UNPARSEABLE }, []],
  ["it has an error", { "grants/a.yaml": toYaml(grant("a", { tols: [] })) }, []],
  ["it moved and has an error", { "grants/a.yaml": null, "x.yaml": toYaml(grant("a", { tols: [] })) }, []],
])("a Grant is held only if it is plainly deleted: %s", (_, edits, holds) => {
  expect(holdsAfter(edits)).toEqual(holds);
});

test("the Grants in a folder that could not be read are not held", () => {
  const folder = unreadFile("grants", "error", "unreadable", "No permission.");
  expect(holdsAfter({ "grants/a.yaml": null, "grants/b.yaml": null }, LIVE, [folder])).toEqual([]);
});

test("an enabled Connector is held if it is disabled or deleted", () => {
  const off = toFiles(connector("tracker", { enabled: false }));
  expect(holdsAfter(off)).toEqual(["connector/tracker"]);
  expect(holdsAfter({ "connectors/tracker.yaml": null })).toEqual(["connector/tracker"]);
  expect(holdsAfter({ "connectors/tracker.yaml": null }, { ...LIVE, ...off })).toEqual([]);
});

test("past the prune guard no deletion is held, and a disabled Connector still is", () => {
  const grants = toFiles(...Array.from({ length: 20 }, (_, index) => grant(`g${index}`)));
  const gone = Object.fromEntries(Object.keys(grants).map((file) => [file, null]));
  const off = toFiles(connector("tracker", { enabled: false }));
  expect(holdsAfter({ ...gone, ...off }, { ...LIVE, ...grants })).toEqual(["connector/tracker"]);
});

test.each([
  [{ enabled: false, descripton: "incident" }, ["connector/tracker"]],
  [{ enabled: "no" }, ["connector/tracker"]],
  [{ enabled: true, descripton: "routine" }, []],
])("a Connector with a mistake is held if it says that it is off: %j", (spec, holds) => {
  expect(holdsAfter(toFiles(connector("tracker", spec)))).toEqual(holds);
});
