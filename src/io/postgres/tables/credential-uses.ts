export { saveCredentialUses as saveUses } from "./credentials.ts"; // FORWARD
