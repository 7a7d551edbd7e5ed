export { type EncryptedValue as SealedValue, readEncryptedValues as readSealed } from "./credentials.ts"; // FORWARD
