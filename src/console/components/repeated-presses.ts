// A double click, or Enter held down, counts as one press. Otherwise the second press would repeat the action,
// or land on whatever has taken the button's place, such as the Done that dismisses a key that is shown once.

function ignore(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/** A button that people press several times on purpose opts out with `data-repeatable`, on it or around it. */
export function ignoreRepeatedPresses(): void {
  const within = ({ target }: Event, selector: string): boolean =>
    target instanceof Element && target.closest(selector) !== null;
  addEventListener(
    "click",
    (event) => {
      if (event.detail > 1 && within(event, "button, a") && !within(event, "[data-repeatable]"))
        ignore(event);
    },
    { capture: true },
  );
  addEventListener(
    "keydown",
    (event) => {
      if (event.repeat && event.key === "Enter" && !within(event, "textarea")) ignore(event);
    },
    { capture: true },
  );
}
