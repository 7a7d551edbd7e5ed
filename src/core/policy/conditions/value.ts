export type { Scalar } from "./condition.ts"; // FORWARD
