/** The 17-digit SteamID of account zero. */
const firstLongId = 76561197960265728n;

/**
 * Writes an identity that was typed as admins.list does, so that the two can be compared.
 * @param {string} auth
 * @param {string} typed
 */
export function listedIdentity(auth, typed) {
  if (auth === "ip") return typed.replace(/^!/, "");
  if (auth !== "steam") return typed;
  const [, account, low, half, long] = /U(?::|%3A)1(?::|%3A)(\d+)|STEAM_\d:([01]):(\d+)|(7656\d{13})/i.exec(typed) ?? [];
  if (long) return `[U:1:${BigInt(long) - firstLongId}]`;
  if (half) return `[U:1:${2 * Number(half) + Number(low)}]`;
  return account ? `[U:1:${Number(account)}]` : typed;
}
