import type { Static, TSchema } from "typebox";
import type { Queryable } from "../../io/postgres/database.ts";
import type { Control } from "../control.ts";
import type { Actor } from "../identity/actor.ts";

/** What `invoke` hands to an operation's `run`. */
export interface OperationContext {
  control: Control;
  actor: Actor;
  /**
   * Runs `work` in a transaction that also records an admin event: who ran the operation, its input, and any
   * `details`. Use it for every change to the database, and for nothing else: both functions may be run again.
   */
  audited<Result>(
    work: (tx: Queryable) => Promise<Result>,
    details?: (result: Result) => object,
  ): Promise<Result>;
  /** Records an admin event on its own, for work that happens outside the database. */
  record(details: object): Promise<void>;
}

export interface Operation<Name extends string, Input extends TSchema, Output extends TSchema> {
  name: Name;
  summary: string;
  /** `caller` lets in anyone with a valid token, including runs. `run` must then decide what each may do. */
  who: "admin" | "caller";
  /** The REST route, below `/api/v1`. A `{name}` in the path is a field of the input. */
  route: `${"GET" | "POST" | "PUT" | "DELETE"} /${string}`;
  /** Set it if the operation only proposes a change, which takes effect when it is merged. */
  status?: 202;
  /** Brokers serve it as well as controllers, since a dispatcher may be able to reach only a broker. */
  onBroker?: true;
  /** It needs a person's own judgement, so the admin MCP server does not offer it to assistants. */
  inPerson?: true;
  input: Input;
  output: Output;
  run(context: OperationContext, input: Static<Input>): Promise<Static<Output>>;
}

/** Returns its argument. It exists so that TypeScript infers the name and the types of the input and output. */
export function defineOperation<const Name extends string, Input extends TSchema, Output extends TSchema>(
  operation: Operation<Name, Input, Output>,
): Operation<Name, Input, Output> {
  return operation;
}
