// Shows one of the page's messages in place of the game.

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
  const first = document.querySelector(id === "none" ? "canvas" : `#${id} input, #${id} button`);
  if (first instanceof HTMLElement) first.focus();
}

/**
 * Shows the last message, and draws no more frames.
 * @param {string} id
 * @param {string[]} texts Its words, and for a farewell also its title, what it asks for, and any completion code.
 */
export function conclude(id, [words, title, asks, completion] = []) {
  if (isOver) return;
  if (words) element(`#${id} p`).textContent = words;
  if (title) element(`#${id} h1`).textContent = title;
  if (completion) {
    element("#asks").textContent = asks;
    element("#completion").textContent = completion;
    if (/^https?:\/\//.test(completion)) element("#completion").setAttribute("href", completion);
  }
  show(id);
  element("canvas").removeAttribute("tabindex");
  isOver = blocking_event_loop = true;
  if (document.fullscreenElement) document.exitFullscreen();
}

/**
 * Asks for the join code, and keeps the rest of the link.
 * @param {boolean} wasWrong
 */
export function askForCode(wasWrong) {
  element("#wrong-code").hidden = !wasWrong;
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (name === "code") continue;
    element("form").append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  conclude("code");
}
