// Gives the game the keyboard as it is, and keeps the browser's own shortcuts from ending a round.

import { element } from "./messages.js";

/** gl.js sends the first of each pair for the apostrophe and the slash, where the game knows the second. */
const MISNAMED_KEYS = new Map([[222, 39], [189, 47]]);

let isPlaying = false;

/**
 * @param {boolean} playing Whether the keys are in use for play.
 * @returns {void}
 */
export function setPlaying(playing) {
  isPlaying = playing;
}

/**
 * @param {import("./game.js").Game} game
 * @returns {WebAssembly.Exports} What gl.js is to call in the place of the game's own.
 */
export function takeKeys(game) {
  element("canvas").addEventListener("keydown", (event) => {
    const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
    // Someone who crouches with Ctrl, as in other games, would reload the page or save it.
    if (isShortcut && isPlaying) event.preventDefault();
    if ([...event.key].length > 1 || isShortcut) return;
    event.preventDefault();
    if (!event.repeat) game.key_press(event.key.codePointAt(0) ?? 0);
  });
  // That key is the browser's own.
  addEventListener("keydown", (event) => event.key === "F11" && event.stopPropagation(), true);
  // No page can have Ctrl+W, but it can have the browser ask first. In full screen, Chromium hands the key over if asked to.
  addEventListener("beforeunload", (event) => isPlaying && event.preventDefault());
  Reflect.get(navigator, "keyboard")?.lock?.(["KeyW"]).catch(() => {});
  /** @type {(key: number) => number} */
  const mended = (key) => MISNAMED_KEYS.get(key) ?? key;
  return {
    /** @type {import("./game.js").Game["key_down"]} */
    key_down: (key, modifiers, isRepeat) => game.key_down(mended(key), modifiers, isRepeat),
    /** @type {import("./game.js").Game["key_up"]} */
    key_up: (key, modifiers) => game.key_up(mended(key), modifiers),
    // gl.js would type some keys as on a US keyboard.
    key_press: () => {},
  };
}
