export { type Hold, HoldSchema } from "./format.ts"; // FORWARD
