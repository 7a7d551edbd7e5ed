export { readSealed, type SealedValue } from "./credentials.ts"; // FORWARD
