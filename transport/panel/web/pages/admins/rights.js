/** What each of SourceMod's admin flags allows, by the name that admin_levels.cfg gives it. */
export const rightLabels = new Map([
  ["root", "Do everything (root)"],
  ["generic", "Open the admin menu"],
  ["kick", "Kick"],
  ["ban", "Ban"],
  ["unban", "Lift bans"],
  ["slay", "Slay and slap"],
  ["chat", "Gag, mute, announce"],
  ["changemap", "Change the map"],
  ["vote", "Start votes"],
  ["reservation", "Use a reserved slot"],
  ["cvars", "Change most settings"],
  ["config", "Run config files"],
  ["password", "Set the server's password"],
  ["cheats", "Use cheats"],
  ["rcon", "Use the server console"],
  ...[1, 2, 3, 4, 5, 6].map((n) => /** @type {const} */ ([`custom${n}`, `Custom right ${n}`])),
]);

/** @param {readonly string[]} rights */
export function inWords(rights) {
  if (rights.includes("root")) return "Do everything (root)";
  const labels = [...rightLabels].filter(([name]) => rights.includes(name)).map(([, label]) => label);
  return labels.join(" · ") || "Nothing";
}
