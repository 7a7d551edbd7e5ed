export { hasAdminGroup } from "./actor.ts"; // FORWARD
