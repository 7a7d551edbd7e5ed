export { type Explanation, ExplanationSchema } from "./format.ts"; // FORWARD
