// Keeps the console's page current, and keeps a slip of the hand from losing a note or giving an order.
"use strict";

// Reloading the answer to a form then only shows the console.
history.replaceState(null, "", location.href);

// The second half of a double click may land on the next page's button.
document.addEventListener("click", (click) => {
  if (click.detail > 1 && click.target instanceof Element && click.target.closest("button")) click.preventDefault();
});

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
function elementOf(selector, kind) {
  const found = document.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${selector}`);
}

/**
 * A draft outlives every order and restart, until the server says that it has taken the form that sent it.
 * @param {HTMLTextAreaElement} note
 * @returns {void}
 */
function keepDraft(note) {
  const key = "note for " + note.dataset.session;
  const taken = new URLSearchParams(location.search).get("taken");
  if (taken && taken === sessionStorage.getItem("note sent")) {
    sessionStorage.removeItem(key);
    sessionStorage.removeItem("note sent");
  }
  note.value ||= sessionStorage.getItem(key) || "";
  note.addEventListener("input", () => {
    sessionStorage.setItem(key, note.value);
    checkNote(note);
  });
  note.form?.addEventListener("submit", () => sessionStorage.setItem("note sent", note.form?.once.value));
}

/**
 * Offers to add the note only if the server can take it.
 * @param {HTMLTextAreaElement} note
 * @returns {void}
 */
function checkNote(note) {
  const over = [...note.value].length - Number(note.dataset.most);
  const closed = elementOf("#closed", HTMLElement).textContent !== "";
  const gone = document.body.classList.contains("stale");
  const excess = over > 0 ? `This note is ${over} characters too long. Shorten it, or add it in parts.` : "";
  const unstored = (closed || gone) && note.value ? "This note is not stored. Copy it from here." : "";
  elementOf("#trouble", HTMLElement).textContent = unstored || excess;
  note.readOnly = closed;
  note.hidden = closed && !note.value;
  const add = elementOf("button[value=note]", HTMLButtonElement);
  add.hidden = closed;
  add.disabled = over > 0 || gone;
}

/**
 * Puts each time in the reader's own zone.
 * @param {Document} page
 * @returns {void}
 */
function localiseTimes(page) {
  for (const time of page.querySelectorAll("time")) time.textContent = new Date(time.dateTime).toLocaleTimeString();
}

/**
 * Replaces as little as has changed, so that what is being pressed or selected is not disturbed.
 * @param {ChildNode} shown
 * @param {ChildNode} fresh
 * @returns {void}
 */
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  const isAlike = shown.cloneNode().isEqualNode(fresh.cloneNode()) && shown.childNodes.length === fresh.childNodes.length;
  if (!isAlike) return shown.replaceWith(fresh);
  const children = [...fresh.childNodes];
  [...shown.childNodes].forEach((child, index) => patch(child, children[index]));
}

/**
 * Brings the `live` parts up to date, every second and through any break in the network.
 * @returns {Promise<void>}
 */
async function refresh() {
  const text = await fetch(location.href, { signal: AbortSignal.timeout(4000) })
    .then((reply) => (reply.ok ? reply.text() : ""))
    .catch(() => "");
  document.body.classList.toggle("stale", !text);
  const page = new DOMParser().parseFromString(text, "text/html");
  localiseTimes(page);
  const focused = document.activeElement;
  for (const part of page.querySelectorAll(".live")) {
    const shown = document.getElementById(part.id);
    if (shown) patch(shown, part);
  }
  // The keyboard follows a session that has moved in the list.
  if (focused?.id && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
  if (noteField instanceof HTMLTextAreaElement) checkNote(noteField);
  setTimeout(refresh, 1000);
}

// A page that Back brings out of the browser's memory still holds a note that has been stored since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const noteField = document.getElementById("note");
if (noteField instanceof HTMLTextAreaElement) {
  keepDraft(noteField);
  checkNote(noteField);
}
localiseTimes(document);
if (document.querySelector(".live")) setTimeout(refresh, 1000);
