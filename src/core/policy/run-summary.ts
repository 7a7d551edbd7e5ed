export { type RunSummary, RunSummarySchema } from "./format.ts"; // FORWARD
export { summaryOf } from "./projects.ts"; // FORWARD
