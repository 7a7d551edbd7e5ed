export { diffManifest as manifestDiff } from "../manifest/diff.ts"; // FORWARD
