/** Holds a handler at a known point until the test opens it. */
export function createGate() {
  let arrive;
  let open;
  const reached = new Promise((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const hold = async (value) => {
    arrive();
    await opened;
    return value;
  };
  return { reached, open, hold };
}
