/** The wait that a response asks for, in milliseconds, or 0. `Retry-After` is a number of seconds, or a date. */
export function retryAfterOf({ headers }: Response): number {
  const value = headers.get("retry-after") ?? "";
  return (/^[0-9.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}
