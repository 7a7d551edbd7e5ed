export { checkArguments } from "./validation.ts"; // FORWARD
