import { Fault } from "../../core/fault.ts";

export interface DoctorResult {
  status: "ok" | "warning" | "error";
  message: string;
  /** How to fix it. */
  hint?: string;
}

export function ok(message: string): DoctorResult {
  return { status: "ok", message };
}

export function warning(message: string, hint: string): DoctorResult {
  return { status: "warning", message, hint };
}

export function failure({ message, hint }: { message: string; hint: string }): DoctorResult {
  return { status: "error", message, hint };
}

/** Says which object the results are about. */
export function named(name: string, results: DoctorResult[]): DoctorResult[] {
  return results.map((result) => ({ ...result, message: `${name}: ${result.message}` }));
}

/** Runs a check, and turns a Fault that it throws into an error result, so that the other checks still run. */
export async function runCheck(
  check: () => Promise<DoctorResult[]> | DoctorResult[],
): Promise<DoctorResult[]> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof Fault) return [failure(error)];
    throw error;
  }
}
