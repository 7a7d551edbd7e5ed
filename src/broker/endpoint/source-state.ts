export { readSourceState } from "./message.ts"; // FORWARD
