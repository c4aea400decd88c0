// The browser's own text field, which the game lays over its canvas for a question that is answered by typing.

import { element } from "./messages.js";

const BACKSPACE = 8;

export class Field {
  #area = /** @type {HTMLTextAreaElement} */ (element("#typed"));
  /** Whether the game has asked for it in this frame. */
  #isWanted = false;
  #hasManyLines = false;
  /** Whether a key has gone down since it appeared. Until then, repeats are of a key held from before. */
  #isTouched = false;

  constructor() {
    this.#area.addEventListener("keydown", (event) => this.#takeKey(event));
    // The game may have seen the key go down.
    this.#area.addEventListener("keyup", (event) => element("canvas").dispatchEvent(new KeyboardEvent("keyup", event)));
    // gl.js would take these for the canvas.
    for (const kind of ["copy", "cut", "paste", "drop"]) this.#area.addEventListener(kind, (event) => event.stopPropagation());
  }

  /**
   * Enter confirms and Esc opens the menu, unless they end an input method's composition.
   * @param {KeyboardEvent} event
   * @returns {void}
   */
  #takeKey(event) {
    this.#isTouched ||= !event.repeat;
    // Safari has ended the composition by now, and says so only by this code.
    if (event.isComposing || event.keyCode === 229) return;
    const isLineBreak = event.key === "Enter" && event.shiftKey && this.#hasManyLines;
    const isGames = ["Enter", "Escape", "Tab"].includes(event.key) && !isLineBreak;
    if (isGames || !this.#isTouched) event.preventDefault();
    if (isGames && !event.repeat) element("canvas").dispatchEvent(new KeyboardEvent("keydown", event));
  }

  /** @returns {string} */
  get text() {
    return this.#area.value;
  }

  /**
   * @param {string} text
   * @param {number} mostLetters
   * @returns {void}
   */
  open(text, mostLetters) {
    this.#area.value = text;
    this.#area.maxLength = mostLetters;
    this.#isTouched = false;
  }

  /**
   * @param {{left: number, top: number, width: number, height: number}} box In shares of the window.
   * @param {number} letterHeight Likewise.
   * @param {boolean} hasManyLines
   * @returns {void}
   */
  show(box, letterHeight, hasManyLines) {
    for (const [side, share] of Object.entries(box)) this.#area.style.setProperty(side, `${100 * share}%`);
    this.#area.style.fontSize = `${100 * letterHeight}vh`;
    this.#hasManyLines = hasManyLines;
    this.#isWanted = true;
  }

  /**
   * Takes a key of the keyboard on screen.
   * @param {number} codePoint
   * @returns {void}
   */
  type(codePoint) {
    const { value, selectionStart, selectionEnd, maxLength } = this.#area;
    const letter = codePoint === BACKSPACE ? "" : String.fromCodePoint(codePoint);
    const erasesLast = !letter && selectionStart === selectionEnd;
    const start = selectionStart - (erasesLast ? ([...value.slice(0, selectionStart)].pop()?.length ?? 0) : 0);
    if (value.length - (selectionEnd - start) + letter.length <= maxLength) this.#area.setRangeText(letter, start, selectionEnd, "end");
  }

  /** @returns {void} To be called after each frame. */
  settle() {
    const canvas = element("canvas");
    if (this.#isWanted) {
      this.#area.hidden = false;
      if (document.activeElement === canvas) this.#area.focus();
    } else if (!this.#area.hidden) {
      this.#area.hidden = true;
      canvas.focus();
    }
    this.#isWanted = false;
  }
}
