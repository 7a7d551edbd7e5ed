export { checkOutput } from "./validation.ts"; // FORWARD
