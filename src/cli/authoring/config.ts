export { loadConfig, loadValidConfig } from "./lookup.ts"; // FORWARD
