import type { OperationName } from "../control/operations/list.ts";

/**
 * Each operation's route, as "METHOD /path/{field}". The build generates the module from the list of
 * operations, because the SDK must not load the server's code.
 */
export declare const ROUTES: Record<OperationName, string>;
