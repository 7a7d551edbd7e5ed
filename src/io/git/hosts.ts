export { pullRequestUrl } from "./address.ts"; // FORWARD
