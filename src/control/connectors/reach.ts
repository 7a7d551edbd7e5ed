export { reachOf } from "../state/connection.ts"; // FORWARD
