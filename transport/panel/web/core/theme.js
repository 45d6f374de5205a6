export function currentTheme() {
  return localStorage.getItem("theme") ?? "system";
}

/** @param {string} theme */
export function setTheme(theme) {
  localStorage.setItem("theme", theme);
  applyTheme();
}

export function applyTheme() {
  document.documentElement.dataset.theme = currentTheme();
}
