export { isLive, runActors, subjectOf } from "../identity/run-actor.ts"; // FORWARD
