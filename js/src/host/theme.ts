import { signal } from "@preact/signals";

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");

function isHostDark(): boolean {
  const { body, documentElement } = document;
  if (body.dataset.jpThemeLight) return body.dataset.jpThemeLight === "false";
  const themeNames = `${body.className} ${body.dataset.theme} ${documentElement.getAttribute("theme")}`;
  return /dark|light/.test(themeNames) ? themeNames.includes("dark") : darkSchemeQuery.matches;
}

/** Tracks the theme of JupyterLab, VS Code, Colab or marimo, and falls back to the system theme. */
export const isDark = signal(isHostDark());

const updateTheme = () => {
  isDark.value = isHostDark();
};
const observer = new MutationObserver(updateTheme);
observer.observe(document.body, { attributes: true });
observer.observe(document.documentElement, { attributes: true });
darkSchemeQuery.addEventListener("change", updateTheme);
