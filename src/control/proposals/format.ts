export { type Proposal, ProposalSchema } from "./change.ts"; // FORWARD
