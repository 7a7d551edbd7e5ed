export { expiryOf, instantOf, normalTime } from "./values.ts"; // FORWARD
