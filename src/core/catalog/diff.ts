export { diffTool } from "../manifest/diff.ts"; // FORWARD
