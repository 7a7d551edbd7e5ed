export { tripsPruneGuard } from "./changes.ts"; // FORWARD
