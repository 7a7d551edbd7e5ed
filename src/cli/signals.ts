/** Handles the first SIGTERM or SIGINT, so that a second one ends the process at once. Returns how to stop. */
export function onFirstSignal(handle: (signal: string) => void): () => void {
  const stop = (): void => void process.off("SIGTERM", received).off("SIGINT", received);
  function received(signal: string): void {
    stop();
    handle(signal);
  }
  process.on("SIGTERM", received).on("SIGINT", received);
  return stop;
}
