export { connectionSettingsDigest as reachOf } from "../state/connection.ts"; // FORWARD
