// Code spans and fences keep untrusted text from being rendered, but some readers go by the raw text. GitLab finds
// "Closes #1" anywhere, a title has no fences, and a squash merge may make the body its commit's message.

const ZERO_WIDTH_SPACE = "\u200b";

/** Each matches the place at which to split something that a forge, a CI system or the controller would act on. */
const TRIGGERS = [
  // A mention, and a reference to an issue or a merge request.
  /(?<=\B@)(?=\w)|(?<=(?<!&)[#!])(?=\d)/,
  // A closing keyword, if a URL, a tracker's key or any other reference may follow it.
  /(?<=\b[cfri])(?=(?:los|ix|esolv|eopen|mplement)\w{0,3}:?\s+(?:issues? +)?\S{0,200}\d)/,
  // [skip ci] and its variants.
  /(?<=\[)(?=(?:skip|no|ci|actions)[ _-])/,
  // A quick action, such as /merge.
  /^(?=\/)/,
  // A trailer, which may be indented or bulleted.
  /(?=allow-prune|co-authored-by|skip-checks)(?<=^[\s*+-]*)/,
];
const TRIGGER = new RegExp(TRIGGERS.map(({ source }) => source).join("|"), "gim");

/** The text looks the same afterwards. Its own invisible characters must have been escaped already. */
export function defuse(text: string): string {
  return text.replace(TRIGGER, ZERO_WIDTH_SPACE);
}
