// From the link to the game: checks the browser, fetches the game, and opens the channel to the server.

import { Channel } from "./channel.js";
import { keyboardLayout, system } from "./computer.js";
import { run } from "./game.js";
import { setPlaying } from "./keys.js";
import { readLink } from "./link.js";
import { askForCode, conclude, element, show } from "./messages.js";
import { openCanvas } from "./presentation.js";
import { takeToken } from "./token.js";

/** @returns {string | undefined} The id of the message that says why the game cannot run here. */
function unfitness() {
  if (/iPhone|Android.*Mobile/.test(navigator.userAgent)) return "phone";
  if (!window.WebAssembly || !window.RTCPeerConnection) return "unsupported";
  return document.createElement("canvas").getContext("webgl") ? undefined : "no_graphics";
}

/** @returns {Promise<void>} Waits until there is a mouse. A convertible may report only its touch screen while it has one. */
async function awaitMouse() {
  if (!matchMedia("(any-pointer: coarse)").matches || matchMedia("(any-pointer: fine)").matches) return;
  show("phone");
  await new Promise((resolve) => addEventListener("pointermove", (event) => event.pointerType === "mouse" && resolve(null)));
}

/**
 * @param {string} address
 * @param {(bytes: number) => void} [advance]
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function download(address, advance) {
  const response = await fetch(address);
  if (!response.ok || !response.body) throw new Error(response.statusText);
  const reader = response.body.getReader();
  const parts = [];
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    parts.push(part.value);
    advance?.(part.value.length);
  }
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}

async function start() {
  const { code, participant } = readLink();
  const unfit = unfitness();
  if (unfit) return conclude(unfit);
  await awaitMouse();
  if (!code) return askForCode(false);
  show("loading");
  const channel = new Channel(code);
  /** @param {string} id */
  const stop = (id) => {
    channel.close();
    setPlaying(false);
    conclude(id);
  };
  addEventListener("error", () => stop("broken"));
  const bar = /** @type {HTMLProgressElement} */ (element("progress"));
  const files = Promise.all([download(bar.dataset.game ?? "", (bytes) => (bar.value += bytes)), download("language")]);
  const fetched = await files.catch(() => undefined);
  if (!fetched) return stop("unreachable");
  const module = await WebAssembly.compile(fetched[0]);
  // Only now, so that the download is not in its way.
  const trouble = await channel.open();
  if (trouble) return trouble === "code" ? askForCode(true) : stop(trouble);
  const token = await takeToken(`snapback ${code} ${participant}`.toLowerCase(), () => stop("elsewhere"));
  // On a shared computer, a link without an id opens the last page of whoever sat there before.
  element("#afresh").hidden = Boolean(participant) || !token.isInherited;
  element("#afresh").onclick = () => {
    token.forget();
    location.reload();
  };
  const encoder = new TextEncoder();
  const given = { code: encoder.encode(code), participant: encoder.encode(participant), language: fetched[1] };
  const computer = { system: encoder.encode(system()), layout: encoder.encode(await keyboardLayout()) };
  if (!openCanvas()) return stop("graphics_lost");
  await run(module, channel, { ...given, ...computer, token: token.bytes, draft: token.draft }, token);
}

for (const button of document.querySelectorAll(".again")) button.addEventListener("click", () => location.reload());
start().catch((error) => {
  console.error(error);
  conclude("broken");
});
