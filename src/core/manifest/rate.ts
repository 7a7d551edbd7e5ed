export { RATE_PATTERN, type Rate, rateOf } from "./values.ts"; // FORWARD
