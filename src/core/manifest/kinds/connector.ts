import Type from "typebox";
import { closedObject } from "../../shape.ts";
import { ApiVersion, duration, Metadata, mapOf, revisionLabel } from "./common.ts";

const Secret = closedObject(
  {
    file: Type.Optional(
      Type.String({
        pattern: "^[A-Za-z0-9_][A-Za-z0-9._-]*$",
        maxLength: 128,
        title: "a file name of letters, digits and . _ -, with no folder",
        description: "A file name inside TOOLGRANT_SECRETS_DIR.",
      }),
    ),
    env: Type.Optional(
      Type.String({
        pattern: "^[A-Z0-9_]+$",
        maxLength: 128,
        title: "upper-case letters, digits and underscores",
        description: "X reads TOOLGRANT_SECRET_X.",
      }),
    ),
  },
  {
    minProperties: 1,
    maxProperties: 1,
    title: "a map that says where the secret is, such as { file: tracker }, never the secret itself",
  },
);

const Auth = closedObject({
  type: Type.Enum(["none", "bearer", "header"]),
  scheme: Type.Optional(
    Type.String({
      pattern: "^[A-Za-z][A-Za-z0-9._-]*$",
      maxLength: 63,
      title: "one word, such as Bearer or Token",
      description: "For bearer: the word before the token. Default Bearer.",
    }),
  ),
  header: Type.Optional(Type.String({ description: "For header: the header that carries the secret." })),
  secret: Type.Optional(Secret),
  revision: Type.Optional(revisionLabel('A label, default "1". Change it to rotate the secret.')),
  rotation: Type.Optional(
    Type.Enum(["review", "follow"], { description: "What a changed secret under the same label does." }),
  ),
});

const size = (description: string): Type.TInteger => Type.Integer({ minimum: 1, description });

const Limits = closedObject({
  discoveryTime: Type.Optional(duration("One whole discovery.")),
  tools: Type.Optional(size("Tools in the catalog.")),
  schemaBytes: Type.Optional(size("One tool schema.")),
  argumentBytes: Type.Optional(size("The arguments of one call.")),
  stringBytes: Type.Optional(size("One string among the arguments.")),
  silenceTime: Type.Optional(duration("Without a result or progress.")),
  callTime: Type.Optional(duration("One whole call.")),
  streamBytes: Type.Optional(size("Read from the upstream for one call.")),
  resultBytes: Type.Optional(size("The result that reaches the agent.")),
});

export const ConnectorSchema = closedObject(
  {
    apiVersion: ApiVersion,
    kind: Type.Literal("Connector"),
    metadata: Metadata,
    spec: closedObject({
      url: Type.String({ description: "The server's MCP endpoint." }),
      enabled: Type.Optional(Type.Boolean({ description: "Default false." })),
      transport: Type.Optional(Type.Enum(["streamable-http"])),
      auth: Type.Optional(Auth),
      headers: Type.Optional(mapOf(Type.String(), { description: "Fixed and not secret." })),
      discovery: Type.Optional(
        closedObject({
          request: Type.Optional(Type.String({ description: "Any new value asks for one discovery." })),
          maxAge: Type.Optional(duration("An older catalog is checked again before a call. Default 5m.")),
          every: Type.Optional(duration("Also check this often while idle.")),
        }),
      ),
      limits: Type.Optional(Limits),
    }),
  },
  { title: "Connector", description: "Where an MCP server is, and with which credential." },
);
