// Runs the game, which is WebAssembly. miniquad's gl.js draws it and gives it the mouse and the keys; this gives it the
// time, datagrams, letters and sound.

import { Field } from "./field.js";
import { setPlaying, takeKeys } from "./keys.js";
import { conclude, element, show } from "./messages.js";
import { timePresentation } from "./presentation.js";

const SAMPLE_RATE = 48000;
/** 21 ms. The page's one thread fills each buffer, so a shorter one would crackle whenever a frame is slow. */
const SOUND_FRAMES = 1024;

/**
 * @typedef {object} Game
 * @property {WebAssembly.Memory} memory
 * @property {() => void} main
 * @property {() => void} frame
 * @property {(letter: number) => void} key_press
 * @property {(key: number, modifiers: number, isRepeat: boolean) => void} key_down
 * @property {(key: number, modifiers: number) => void} key_up
 * @property {() => void} snapback_poll
 * @property {(frames: number) => number} snapback_sound
 * @property {(hidden: boolean) => number} snapback_set_hidden
 * @property {() => void} snapback_note_key
 * @property {(ms: number) => void} snapback_note_presented
 * @property {() => number} snapback_wants_player
 */

/** @param {boolean} wanted */
function setFullScreen(wanted) {
  const change = wanted ? document.documentElement.requestFullscreen() : document.exitFullscreen();
  change.catch(() => {});
  element("canvas").focus();
}

/**
 * A browser lets a page make sound only once it has been used. The node is the one that works without HTTPS.
 * @param {Game} game
 */
function startSound(game) {
  const context = new AudioContext({ sampleRate: SAMPLE_RATE, latencyHint: "interactive" });
  const node = context.createScriptProcessor(SOUND_FRAMES, 0, 2);
  node.onaudioprocess = ({ outputBuffer }) => {
    const start = game.snapback_sound(SOUND_FRAMES) >>> 0;
    const samples = new Float32Array(game.memory.buffer, start, 2 * SOUND_FRAMES);
    for (const side of [0, 1]) {
      const output = outputBuffer.getChannelData(side);
      for (let frame = 0; frame < SOUND_FRAMES; frame++) output[frame] = samples[2 * frame + side];
    }
  };
  node.connect(context.destination);
  for (const use of ["pointerdown", "keydown"]) addEventListener(use, () => context.resume());
}

/** @returns {void} */
function takeMouse() {
  const canvas = element("canvas");
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  // So that a button which comes up outside the window is seen to.
  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  element("#full-screen").onclick = () => setFullScreen(true);
}

/**
 * On a screen of another density gl.js scales the mouse anew, but not the canvas: it waits for a resize, which need not come.
 * @returns {() => void} To be called before each frame.
 */
function followDensity() {
  const canvas = element("canvas");
  let density = devicePixelRatio;
  /** @type {{x: number, y: number} | undefined} As shares of the page, which are the same at any density or zoom. */
  let pointer;
  canvas.addEventListener("pointermove", (event) => {
    pointer = { x: event.clientX / innerWidth, y: event.clientY / innerHeight };
  });
  return () => {
    if (devicePixelRatio === density) return;
    density = devicePixelRatio;
    dispatchEvent(new Event("resize"));
    if (!pointer) return;
    // The game has the mouse in the pixels of the last screen until it is told again.
    const place = { clientX: pointer.x * innerWidth, clientY: pointer.y * innerHeight };
    canvas.dispatchEvent(new PointerEvent("mousemove", place));
  };
}

/**
 * No round is played by someone who cannot see it, because the tab is hidden or the browser has taken its graphics away.
 * @param {Game} game
 */
function watchVisibility(game) {
  const title = element("title");
  const usual = document.title;
  const tell = () => game.snapback_set_hidden(document.hidden || gl.isContextLost()) && show("hidden");
  tell();
  // Everything that the game drew with is gone, so only loading the page again brings the picture back.
  element("canvas").addEventListener("webglcontextlost", () => {
    setPlaying(false);
    conclude("graphics_lost");
    tell();
  });
  document.addEventListener("visibilitychange", tell);
  element("#hidden button").onclick = () => show("none");
  setInterval(() => {
    document.title = document.hidden && game.snapback_wants_player() ? `● ${title.dataset.yourTurn}` : usual;
  }, 1000);
}

/**
 * @param {WebAssembly.Module} module
 * @param {import("./channel.js").Channel} channel
 * @param {Record<string, Uint8Array>} given What the game may ask for, by name.
 * @param {import("./token.js").Token} token
 */
export async function run(module, channel, given, token) {
  /** @type {(start: number, length: number) => Uint8Array<ArrayBuffer>} */
  const bytes = (start, length) => new Uint8Array(game.memory.buffer, start >>> 0, length);
  /** @type {(start: number, length: number) => string} */
  const text = (start, length) => new TextDecoder().decode(bytes(start, length));
  // A timer that sets a timer is soon held to 4 ms. One that goes by way of a message is not.
  const relay = new MessageChannel();
  let timer = 0;
  const field = new Field();
  Object.assign(importObject.env, {
    page_time_ms: () => performance.now(),
    page_wake_in: (/** @type {number} */ ms) => {
      clearTimeout(timer);
      timer = setTimeout(() => relay.port2.postMessage(0), Math.ceil(ms));
    },
    /** @type {(start: number, length: number, isGreeting: number) => void} */
    page_send: (start, length, isGreeting) => channel.send(bytes(start, length).slice(), Boolean(isGreeting)),
    /** @type {(start: number, capacity: number) => number} */
    page_receive: (start, capacity) => {
      const datagram = channel.arrived.shift()?.subarray(0, capacity) ?? [];
      bytes(start, capacity).set(datagram);
      return datagram.length;
    },
    /** @type {(name: number, nameLength: number, start: number, capacity: number) => number} */
    page_get: (name, nameLength, start, capacity) => {
      const wanted = text(name, nameLength);
      const value = wanted === "typed" ? new TextEncoder().encode(field.text) : given[wanted];
      bytes(start, capacity).set(value.subarray(0, capacity));
      return value.length;
    },
    /** @type {(start: number, length: number) => void} */
    page_show: (start, length) => {
      const [id, ...texts] = text(start, length).split("\0");
      const [, , , completion, again] = texts;
      // Whoever has been given a code can come back for it.
      if (id === "farewell" && !completion && !again) token.release();
      setPlaying(false);
      if (id === "none") show(id);
      else conclude(id, texts);
    },
    /** @type {(start: number, length: number) => void} */
    page_keep_draft: (start, length) => token.keepDraft(bytes(start, length)),
    page_set_playing: (/** @type {number} */ isPlaying) => setPlaying(Boolean(isPlaying)),
    /** @type {(start: number, length: number, mostLetters: number) => void} */
    page_field_open: (start, length, mostLetters) => field.open(text(start, length), mostLetters),
    /** @type {(...values: number[]) => void} */
    page_field_show: (left, top, width, height, letterHeight, hasManyLines) =>
      field.show({ left, top, width, height }, letterHeight, Boolean(hasManyLines)),
    page_field_type: (/** @type {number} */ codePoint) => field.type(codePoint),
    page_is_full_screen: () => document.fullscreenElement !== null,
    sapp_set_fullscreen: setFullScreen,
  });
  const { exports } = await WebAssembly.instantiate(module, importObject);
  const game = /** @type {Game} */ (/** @type {unknown} */ (exports));
  wasm_memory = game.memory;
  const fitToScreen = followDensity();
  const beginFrame = timePresentation(game);
  wasm_exports = {
    ...exports,
    ...takeKeys(game),
    frame: () => {
      if (gl.isContextLost()) return;
      beginFrame();
      fitToScreen();
      game.frame();
      field.settle();
    },
  };
  relay.port1.onmessage = channel.onarrival = () => game.snapback_poll();
  game.main();
  takeMouse();
  watchVisibility(game);
  try {
    startSound(game);
  } catch {
    // As with no sound device, the game is merely silent.
  }
}
