import { expect, test } from "vitest";
import { trailerValues } from "../../../src/io/git/trailers.ts";

const YES = "Allow-Prune: yes";
const ID = "0123456789".repeat(4);
const COAUTHOR = "Co-authored-by: Ana <ana@example.com>";
const logged = (...lines) =>
  `commit ${ID}\nAuthor: Ana <ana@example.com>\nDate:   Mon Sep 26 16:04:36 2022 +0300\n\n${lines.map((line) => `    ${line}\n`).join("")}`;
const valuesIn = (message) =>
  [message, message.replaceAll("\n", "\r\n")].map((text) => trailerValues(text, "Allow-Prune"));

test.each(
  Object.entries({
    "a plain trailer": `Retire\n\nallow-prune:yes  \nSigned-off-by: Ana`,
    "GitHub's squash": `Retire (#7)\n\n* Remove them\n\n${YES}\n\n* Fix a typo\n\n---------\n\n${COAUTHOR}\n`,
    "GitHub's squash of a description": `Retire (#7)\n\n<!-- Why? -->\nThey have left.\n${YES}\n\n${COAUTHOR}`,
    "a squashed subject": `Retire (#7)\n\n* Remove them\n* ${YES}\n* fix a typo\n\nApproved-by: Bo`,
    "GitLab's merge": `Merge branch 'retire' into 'main'\n\nRetire\n\nCloses #3\n${YES}\n\nSee merge request acme/access!7`,
    "Gitea's squash": `Retire (#7)\n\n${YES}\nReviewed-on: https://git.example/acme/access/pulls/7\n\n${COAUTHOR}`,
    "Bitbucket Cloud's squash": `Merged in retire (pull request #7)\n\nRetire\n\n* Remove these:\n\n    ${YES}\n* Fix\n\nApproved-by: Bo`,
    "Bitbucket Data Center's and git's squash": `Pull request #7: Retire\n\nMerge in ACME/access from retire to main\n\nSquashed commit of the following:\n\n${logged("Fix")}\n${logged("Remove", "", YES)}`,
    "a description with no full stop": `Retire (#7)\n\nThey have left\n${YES}\n\n---------\n\n${COAUTHOR}`,
    "a Conventional Commit's footers": `feat!: retire\n\nBREAKING CHANGE: they lose access\n${YES}\n\n${COAUTHOR}`,
    "a line before an issue's number": `Retire (#7)\n\n${YES}\ncloses #3\n\n${COAUTHOR}`,
    "a trailer after a list": `Retire\n\nRemoved:\n  - ana\n  - bo\n\n${YES}`,
    "a trailer after a fence": `Retire\n\n\`\`\`\nplan\n\`\`\`\n\n${YES}`,
    "a revert's own trailer": `Revert "Add them"\n\nThis reverts commit ${ID}.\n\n${YES}`,
    "a squashed revert's own": `Undo\n\nSquashed commit of the following:\n\n${logged('Revert "Add"', "", `This reverts commit ${ID}.`, "", YES)}`,
  }),
)("%s counts", (_, message) => {
  expect(valuesIn(message)).toEqual([["yes"], ["yes"]]);
});

test.each(
  Object.entries({
    "the subject": YES,
    "a revert's subject": `Undo (#8)\n\n* Revert "${YES}"\n\nThis reverts commit ${ID}.`,
    "a revert's block quote": `Revert "Retire"\n\nThis reverts commit ${ID}.\n\n> Retire\n>\n> ${YES}`,
    "a revert's indented quotation": `Revert "Retire"\n\nThis reverts commit ${ID}.\n\n    Retire\n\n    ${YES}`,
    "a revert's copy of the message": `Revert "Retire"\n\nOriginal commit message:\n\nRetire\n\n${YES}\n\n${COAUTHOR}`,
    "a mention": `Tidy\n\nThis does not need ${YES}`,
    "the middle of a sentence": `Tidy\n\nWe decided that\n${YES}\nis not needed here.`,
    "an instruction": `Tidy\n\nTo remove much, add:\n${YES}`,
    "an example": `Document pruning\n\nEnd the message with:\n\n    ${YES}`,
    "a code fence": `Document pruning\n\n\`\`\`\n\n${YES}\n\n\`\`\``,
    "a template's comment": `Tidy (#9)\n\n<!-- To remove much, add\n\n${YES}\n\n-->`,
    "a template's checkbox": `Tidy (#9)\n\n- [ ] ${YES}`,
    "a proposal's reason": `Disable wiki\n\nReason: ${YES}\nProposed-by: root`,
    "another key": `Tidy\n\nNot-${YES}`,
  }),
)("%s does not count", (_, message) => {
  expect(valuesIn(message)).toEqual([[], []]);
});
