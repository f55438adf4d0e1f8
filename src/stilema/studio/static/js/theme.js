// Light or dark: the system's choice, until the user makes another.
import { icon } from "./icons.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const toggle = document.getElementById("theme");
const systemTheme = () => (system.matches ? "dark" : "light");
const otherTheme = () => (document.documentElement.dataset.theme === "dark" ? "light" : "dark");

function apply() {
  document.documentElement.dataset.theme = localStorage.theme ?? systemTheme();
  toggle.replaceChildren(icon(otherTheme() === "dark" ? "moon" : "sun"));
  toggle.ariaLabel = toggle.title = `Switch to ${otherTheme()}`;
}

toggle.onclick = () => {
  if (otherTheme() === systemTheme()) localStorage.removeItem("theme");
  else localStorage.theme = otherTheme();
  apply();
};
system.onchange = apply;
apply();
