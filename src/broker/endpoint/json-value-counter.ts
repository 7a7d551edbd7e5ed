export { jsonValueCounter } from "./body.ts"; // FORWARD
