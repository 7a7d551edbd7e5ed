// `toolgrant`: the package's main export, a client of the REST API.
import { ROUTES } from "#routes";
import type { InputOf, OperationName, OutputOf } from "../control/operations/list.ts";
import { type ClientOptions, type RequestOptions, sendRequest, ToolgrantError } from "./request.ts";

export type { ClientOptions, InputOf, OperationName, OutputOf, RequestOptions };
export { ToolgrantError };

type CamelCase<Name> = Name extends `${infer First}_${infer Rest}`
  ? `${First}${Capitalize<CamelCase<Rest>>}`
  : Name;

type Arguments<Name extends OperationName> =
  Record<never, never> extends InputOf<Name>
    ? [input?: InputOf<Name>, options?: RequestOptions]
    : [input: InputOf<Name>, options?: RequestOptions];

/** One method for each operation: `key_create` is `keyCreate`. */
export type Client = {
  [Name in OperationName as CamelCase<Name>]: (...given: Arguments<Name>) => Promise<OutputOf<Name>>;
} & {
  /** Any operation, by its name. */
  invoke<Name extends OperationName>(
    name: Name,
    input: InputOf<Name>,
    options?: RequestOptions,
  ): Promise<OutputOf<Name>>;
};

/** A client of a toolgrant server's API. Its methods throw ToolgrantError, and never retry a request. */
export function createClient(options: ClientOptions = {}): Client {
  async function invoke(
    name: string,
    input: object = {},
    requestOptions: RequestOptions = {},
  ): Promise<object> {
    if (Object.hasOwn(ROUTES, name))
      return sendRequest(options, ROUTES[name as OperationName], input, requestOptions);
    throw new ToolgrantError("not_found", `There is no operation ${name}.`, "Check the client's version.");
  }
  const methods = Object.keys(ROUTES).map((name) => [
    name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    invoke.bind(undefined, name),
  ]);
  return { ...Object.fromEntries(methods), invoke };
}
