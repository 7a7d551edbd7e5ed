import Type, { type TSchema } from "typebox";
import { PACKAGE } from "../../io/files/packaged.ts";
import type { RestOperation } from "./operations.ts";

const PROBLEM = Type.Object({
  type: Type.String(),
  title: Type.String(),
  status: Type.Integer(),
  detail: Type.String({ description: "What is wrong." }),
  code: Type.String({ description: "Stable: programs match on it." }),
  hint: Type.String({ description: "What to do next." }),
});

const reference = (name: string): object => ({ $ref: `#/components/schemas/${name}` });
const json = (name: string): object => ({ "application/json": { schema: reference(name) } });
const problem = (description: string): object => ({
  description,
  content: { "application/problem+json": { schema: reference("Problem") } },
});

/** Client generators name their types after these: `key_create` has KeyCreateRequest and KeyCreateResponse. */
function schemaName({ name }: RestOperation, part: "Request" | "Response"): string {
  return name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase()) + part;
}

/**
 * Drops `additionalProperties: false`: later releases add fields to replies, which a generated client must not
 * refuse.
 */
function withOpenObjects(schema: TSchema): unknown {
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    key === "additionalProperties" && value === false ? undefined : value,
  );
}

function requestBodySchema({
  input,
  pathFields,
  otherFieldsIn,
}: RestOperation): { required: string[] } | undefined {
  const fields = Object.entries(input.properties).filter(([name]) => !pathFields.includes(name));
  if (otherFieldsIn !== "body" || fields.length === 0) return undefined;
  const required = (input.required ?? []).filter((name) => !pathFields.includes(name));
  const body = { ...input, properties: Object.fromEntries(fields), required };
  return body;
}

function parametersOf({ input, pathFields, otherFieldsIn }: RestOperation): object[] {
  return Object.entries(input.properties).flatMap(([name, schema]) => {
    if (pathFields.includes(name)) return { name, in: "path", required: true, schema };
    return otherFieldsIn === "query"
      ? { name, in: "query", required: input.required?.includes(name), schema }
      : [];
  });
}

function describeOperation(operation: RestOperation): object {
  const { name, summary, who, status = 200 } = operation;
  const body = requestBodySchema(operation);
  return {
    operationId: name,
    summary,
    description: who === "admin" ? "For administrators." : "For any caller that it concerns.",
    parameters: parametersOf(operation),
    requestBody: body && {
      required: body.required.length > 0,
      content: json(schemaName(operation, "Request")),
    },
    responses: {
      [status]: {
        description: status === 202 ? "Proposed. It takes effect once merged." : "Done.",
        content: json(schemaName(operation, "Response")),
      },
      401: problem("The token is missing, unknown, expired or revoked."),
      403: problem("This caller may not do that."),
      default: problem("Refused, or failed."),
    },
  };
}

/** The OpenAPI 3.1 description of these operations. */
export function describeApi(operations: RestOperation[], publicUrl: string | undefined): object {
  const paths: Record<string, Record<string, object>> = {};
  const schemas: Record<string, unknown> = { Problem: PROBLEM };
  for (const operation of operations.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    paths[operation.path] = {
      ...paths[operation.path],
      [operation.method.toLowerCase()]: describeOperation(operation),
    };
    schemas[schemaName(operation, "Request")] = requestBodySchema(operation);
    schemas[schemaName(operation, "Response")] = withOpenObjects(operation.output);
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "toolgrant",
      version: PACKAGE.version,
      license: { name: "Apache-2.0", identifier: "Apache-2.0" },
    },
    servers: [{ url: publicUrl ?? "/" }],
    security: [{ token: [] }],
    paths,
    components: {
      schemas,
      securitySchemes: {
        token: {
          type: "http",
          scheme: "bearer",
          description: "An API key, an Issuer's JWT or a run's token.",
        },
      },
    },
  };
}
