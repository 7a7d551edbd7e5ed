export { shortRevision } from "./count.ts"; // FORWARD
