export { validTraceparent } from "./exchange.ts"; // FORWARD
