import { Fault } from "../core/fault.ts";

/** The error that the client's methods throw. `status` is the HTTP status, or undefined if there was no reply. */
export class ToolgrantError extends Fault {
  readonly status: number | undefined;

  constructor(
    code: string,
    message: string,
    hint: string,
    options: { status?: number; cause?: unknown } = {},
  ) {
    super(code, message, hint, options);
    this.name = "ToolgrantError";
    this.status = options.status;
  }
}
