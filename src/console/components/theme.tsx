import { type ReactNode, useState } from "react";
import { storage } from "../data/storage.ts";

const THEMES = ["system", "light", "dark"];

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
