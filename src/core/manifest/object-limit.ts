export { untilObjectLimit } from "./parsed.ts"; // FORWARD
