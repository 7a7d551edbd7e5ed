export { saveUses } from "./credentials.ts"; // FORWARD
