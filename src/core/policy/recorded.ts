export { ruledArguments } from "./argument-rules.ts"; // FORWARD
