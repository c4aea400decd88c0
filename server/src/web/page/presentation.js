// The way from a frame to the screen: it is kept short, and the game is told how long it was.

import { element } from "./messages.js";

/** The browser tells of no key whose picture came sooner than this. */
const SHORTEST_TOLD_MS = 16;
/** How many of the latest keys are remembered until it tells. */
const KEYS_KEPT = 64;

/**
 * Opens the canvas before gl.js would, and without what the native window lacks too: smoothed edges, and blending with the page.
 * @returns {boolean} Whether it can be drawn on.
 */
export function openCanvas() {
  const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
  return canvas.getContext("webgl", { alpha: false, antialias: false })?.isContextLost() === false;
}

/**
 * By Event Timing, a browser tells when the first frame after a key was presented. It rounds that to 8 ms.
 * @param {import("./game.js").Game} game
 * @returns {() => void} To be called as each frame begins.
 */
export function timePresentation(game) {
  /** @type {{type: string, movedAt: number, readAt?: number}[]} */
  const keys = [];
  /** @param {KeyboardEvent} event */
  const note = (event) => {
    if (event.repeat) return;
    if (keys.push({ type: event.type, movedAt: event.timeStamp }) > KEYS_KEPT) keys.shift();
    game.snapback_note_key();
  };
  addEventListener("keydown", note, true);
  addEventListener("keyup", note, true);
  const observer = new PerformanceObserver((entries) => {
    for (const { name, startTime, duration } of entries.getEntries()) {
      const key = keys.find(({ type, movedAt }) => type === name && movedAt === startTime);
      if (key?.readAt) game.snapback_note_presented(startTime + duration - key.readAt);
    }
  });
  if (PerformanceObserver.supportedEntryTypes.includes("event")) {
    observer.observe(/** @type {PerformanceObserverInit} */ ({ type: "event", durationThreshold: SHORTEST_TOLD_MS }));
  }
  return () => {
    for (const key of keys) key.readAt ??= performance.now();
  };
}
