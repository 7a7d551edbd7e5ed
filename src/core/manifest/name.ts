export { isName } from "./values.ts"; // FORWARD
