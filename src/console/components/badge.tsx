import type { ReactNode } from "react";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

const WORDS_BY_TONE: Record<Exclude<Tone, "plain">, string[]> = {
  good: [
    "connected",
    "completed",
    "confirmed",
    "active",
    "approved",
    "open",
    "narrows",
    "allows",
    "delivering",
  ],
  warn: [
    "denied",
    "held",
    "compatible",
    "unverified",
    "write",
    "widens",
    "mixed",
    "restricted",
    "blocked",
    "behind",
  ],
  bad: ["unreachable", "failed", "unresolved", "quarantined", "revoked", "rejected", "failing"],
  info: ["validating", "pending", "admin"],
};

/** Shows a state as one word. The colour adds nothing to the word, so no reader depends on seeing it. */
export function Badge({ children, tone }: { children: string; tone?: Tone }): ReactNode {
  const defaultTone = Object.entries(WORDS_BY_TONE).find(([, words]) => words.includes(children))?.[0];
  return <span className={`badge ${tone ?? defaultTone ?? "plain"}`}>{children.replaceAll("_", " ")}</span>;
}
