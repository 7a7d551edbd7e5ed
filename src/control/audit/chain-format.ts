export type { ExportedEvent } from "./export.ts"; // FORWARD
