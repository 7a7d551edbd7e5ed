export { normalUrl, urlMistake } from "./values.ts"; // FORWARD
