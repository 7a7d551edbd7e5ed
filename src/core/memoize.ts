export { memoize } from "./lists.ts"; // FORWARD
