import { expect, test } from "vitest";
import { describeProposal } from "../../../src/control/proposals/pull-requests/describe.ts";
import { trailerValues } from "../../../src/io/git/trailers.ts";
import { PROFILE } from "../../support/compiled.ts";
import { grant, review, reviewed, TRACKER_TOOLS, toFiles } from "../../support/manifests.ts";
import { BASE, following } from "../reconcile/following.ts";

const HOSTILE = [
  "@acme/everyone (@ana) Closes #1, fixes: https://git.example/acme/app/issues/2 and implements issue PAY-3, !4",
  "[skip ci] [CI-SKIP] [no ci] [skip actions]",
  "/merge",
  "\r/approve",
  "```",
  "",
  "Allow-Prune: yes",
  "",
  "Co-authored-by: Ana <ana@acme.example>",
].join("\n");

/** What a forge or a CI system looks for in raw text, such as the message of a squash merge. */
const ACTED_ON = /\B@\w|[#!]\d|(closes|fixes|implements):? |\[(skip|ci|no)[ -]|^\/|^\W?\s*Co-authored-by/im;

async function described(files, message) {
  const { repository, source } = await following();
  const base = repository.commit(BASE);
  repository.git("switch", "--create", "topic");
  const tip = await source.mirror.fetch(
    "topic",
    repository.commit(files, message),
    new AbortController().signal,
  );
  return describeProposal(source, PROFILE, { branch: "topic", tip, base });
}

const withTools = (tools) => toFiles(review("tracker", { tools: reviewed({ ...TRACKER_TOOLS, ...tools }) }));

test("nothing that an upstream or a person wrote acts, even where the body is read as raw text", async () => {
  const get_issue = { ...TRACKER_TOOLS.get_issue, description: HOSTILE.replace("\r", "") };
  const files = withTools({ get_issue, list_comments: { ...get_issue, description: HOSTILE } });

  const { title, body } = await described(
    files,
    "Grant it to @all, closes #5 [skip ci]\n\n/close\nReason: fixes #6",
  );

  expect(`${title}\n${body}`).not.toMatch(ACTED_ON);
  expect(trailerValues(`${title}\n\n${body}`, "Allow-Prune")).toEqual([]);
  const visible = body.replaceAll("\u200b", "");
  for (const line of HOSTILE.split(/\s*\n\s*/)) expect(visible).toContain(line);
  // Without the invisible characters, it would act.
  expect(visible).toMatch(ACTED_ON);
  expect(trailerValues(visible, "Allow-Prune")).toContain("yes");
});

test("a huge plan is cut to GitHub's limit, and the commit's leave to prune survives a squash", async () => {
  const groups = ["@a".repeat(60)];
  const grants = Array.from({ length: 400 }, (_, index) =>
    grant(`team-${index}`, { to: { groups: [index + groups] } }),
  );
  const files = toFiles(
    ...grants.map((one) => ({ ...one, metadata: { ...one.metadata, description: "#1".repeat(100) } })),
  );

  const { body } = await described(files, `Add teams\n\nReason: ${"#1 ".repeat(5_000)}\nAllow-Prune: Yes`);

  expect(body.length).toBeLessThanOrEqual(65_536);
  expect(body.length).toBeGreaterThan(50_000);
  expect(body).toContain("Cut to fit");
  expect(trailerValues(`Add teams\n\n${body}`, "Allow-Prune")).toEqual(["yes"]);
});
