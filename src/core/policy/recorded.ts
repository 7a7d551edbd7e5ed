export { ruledArguments } from "./rules.ts"; // FORWARD
