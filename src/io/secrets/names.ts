export { listSecrets } from "./source.ts"; // FORWARD
