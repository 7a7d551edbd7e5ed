import { Fault } from "../../core/fault.ts";

export interface Finding {
  status: "ok" | "warning" | "error";
  message: string;
  /** How to fix it. */
  hint?: string;
}

export function ok(message: string): Finding {
  return { status: "ok", message };
}

export function warning(message: string, hint: string): Finding {
  return { status: "warning", message, hint };
}

export function failure({ message, hint }: { message: string; hint: string }): Finding {
  return { status: "error", message, hint };
}

/** Runs a check, and turns a Fault that it throws into an error result, so that the other checks still run. */
export async function attempt(check: () => Promise<Finding[]> | Finding[]): Promise<Finding[]> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof Fault) return [failure(error)];
    throw error;
  }
}
