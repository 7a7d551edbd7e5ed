export type { Replay } from "./plan-format.ts"; // FORWARD
