import { type ReactNode, useState } from "react";

const THEMES = ["system", "light", "dark"];

/** Undefined if the browser denies the page access to `localStorage`. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export function applyTheme(theme = storage()?.getItem("theme") ?? "system"): void {
  document.documentElement.dataset.theme = theme;
}

export function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(document.documentElement.dataset.theme ?? "system");
  function next(): void {
    const chosen = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] as string;
    storage()?.setItem("theme", chosen);
    applyTheme(chosen);
    setTheme(chosen);
  }
  return (
    <button type="button" data-repeatable className="quiet small" onClick={next}>
      Theme: {theme}
    </button>
  );
}
