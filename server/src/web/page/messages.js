// Shows one of the page's messages in place of the game.

import { keepRestOfLink } from "./link.js";

/**
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** Whether a message stands that nothing may replace. */
let isOver = false;

/**
 * Shows the message with this id, or with "none" the game.
 * @param {string} id
 */
export function show(id) {
  if (isOver) return;
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  element("main").hidden = id === "none";
  const first = document.querySelector(id === "none" ? "canvas" : `#${id} input, #${id} button:not([hidden], #afresh)`);
  if (first instanceof HTMLElement) first.focus();
}

/**
 * Shows the last message, and draws no more frames.
 * @param {string} id
 * @param {string[]} texts Its words, and for a farewell also its title, what it asks for, any completion code, any
 *   offer of another try, and any of the next visit.
 */
export function conclude(id, [words, title, asks, completion, again, nextVisit] = []) {
  if (isOver) return;
  if (words) element(`#${id} p`).textContent = words;
  if (title) element(`#${id} h1`).textContent = title;
  if (completion) {
    element("#asks").textContent = asks;
    element("#completion").textContent = completion;
    if (/^https?:\/\//.test(completion)) element("#completion").setAttribute("href", completion);
  }
  if (again) Object.assign(element(`#${id} .again`), { hidden: false, textContent: again });
  if (nextVisit) Object.assign(element("#afresh"), { hidden: false, textContent: nextVisit });
  // A message that has a form is named for what that asks.
  const form = element(`#${id}`).querySelector("form");
  if (form) keepRestOfLink(form, id);
  show(id);
  element("#typed").hidden = true;
  element("canvas").removeAttribute("tabindex");
  isOver = blocking_event_loop = true;
  if (document.fullscreenElement) document.exitFullscreen();
}

/**
 * Asks for the join code.
 * @param {boolean} wasWrong
 */
export function askForCode(wasWrong) {
  element("#wrong-code").hidden = !wasWrong;
  conclude("code");
}
