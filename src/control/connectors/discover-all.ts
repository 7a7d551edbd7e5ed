export { CONCURRENT_DISCOVERIES, discoverAll } from "./discover.ts"; // FORWARD
