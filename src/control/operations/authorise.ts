export { authorise } from "./invoke.ts"; // FORWARD
