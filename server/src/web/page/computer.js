// What the browser tells of the computer that it runs on.

/** @returns {string} The operating system, by its name in records. */
export function system() {
  const marks = { Windows: "windows", Macintosh: "macos", CrOS: "chromeos", Android: "other", Linux: "linux" };
  return Object.entries(marks).find(([mark]) => navigator.userAgent.includes(mark))?.[1] ?? "other";
}

/** @returns {Promise<string>} A line for each key, with its position and its letter. Only Chromium tells, over HTTPS. */
export async function keyboardLayout() {
  /** @type {{ getLayoutMap?: () => Promise<Map<string, string>> } | undefined} */
  const keyboard = Reflect.get(navigator, "keyboard");
  const letters = (await keyboard?.getLayoutMap?.().catch(() => undefined)) ?? [];
  return [...letters].map(([code, letter]) => `${code.replace("Key", "")} ${letter}`).join("\n");
}
