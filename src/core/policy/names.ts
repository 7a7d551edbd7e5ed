export { exposedNameOf, LONGEST_EXPOSED_NAME } from "./build.ts"; // FORWARD
