export { alignColumns } from "./count.ts"; // FORWARD
