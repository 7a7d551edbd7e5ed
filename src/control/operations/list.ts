import type { Static } from "typebox";
import { ACCESS_OPERATIONS } from "../access/operations.ts";
import { APPROVAL_OPERATIONS } from "../approvals/operations.ts";
import { AUDIT_OPERATIONS } from "../audit/operations.ts";
import { CONNECTION_OPERATIONS } from "../connections/operations.ts";
import { CONNECTOR_OPERATIONS } from "../connectors/operations.ts";
import { CREDENTIAL_OPERATIONS } from "../credentials/operations.ts";
import { HOLD_OPERATIONS } from "../holds/operations.ts";
import { IDENTITY_OPERATIONS } from "../identity/operations.ts";
import { PROVIDER_OPERATIONS } from "../providers/operations.ts";
import { RECONCILE_OPERATIONS } from "../reconcile/operations.ts";
import { RUN_OPERATIONS } from "../runs/operations.ts";
import { SINK_OPERATIONS } from "../sinks/operations.ts";

/**
 * Everything that can be asked of a server. REST, OpenAPI, the admin MCP server and the SDK derive from this list.
 * To add an operation, define it in its feature's `operations.ts`, and name it in the list at the end of that file.
 */
export const OPERATIONS = [
  ...RECONCILE_OPERATIONS,
  ...CONNECTOR_OPERATIONS,
  ...CREDENTIAL_OPERATIONS,
  ...CONNECTION_OPERATIONS,
  ...PROVIDER_OPERATIONS,
  ...ACCESS_OPERATIONS,
  ...HOLD_OPERATIONS,
  ...IDENTITY_OPERATIONS,
  ...RUN_OPERATIONS,
  ...APPROVAL_OPERATIONS,
  ...AUDIT_OPERATIONS,
  ...SINK_OPERATIONS,
] as const;

type AnyOperation = (typeof OPERATIONS)[number];
export type OperationName = AnyOperation["name"];
export type InputOf<Name extends OperationName> = Static<Extract<AnyOperation, { name: Name }>["input"]>;
export type OutputOf<Name extends OperationName> = Static<Extract<AnyOperation, { name: Name }>["output"]>;
