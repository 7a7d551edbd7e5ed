export { templatesAt } from "./worktree.ts"; // FORWARD
