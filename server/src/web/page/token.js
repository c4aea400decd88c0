// The secret by which the server knows this player's seat. A tab keeps its own through a reload. A new tab takes over
// that of one which was closed, but not of one which is open, so two can play on one computer. What its player has half
// done on a page is kept with it.

/** How long an open tab has to say that a token is its own. */
const OBJECTION_MS = 300;

/**
 * Storage may be forbidden. The token then lasts as long as the page.
 * @template T
 * @param {() => T} use
 * @returns {T | undefined}
 */
function stored(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/**
 * @typedef {object} Token
 * @property {Uint8Array} bytes
 * @property {Uint8Array} draft What an earlier page left with it.
 * @property {(draft: Uint8Array) => void} keepDraft
 * @property {() => void} release After this, no other tab takes it over.
 * @property {boolean} isInherited Whether an earlier page left it.
 * @property {() => void} forget After this, a reload gets a new one.
 */

/**
 * @param {string | null | undefined} text Numbers with commas between them.
 * @returns {Uint8Array}
 */
function bytesOf(text) {
  return Uint8Array.from(text ? text.split(",") : [], Number);
}

/**
 * @param {string} key Tells one study and participant from another.
 * @param {() => void} lost Called if a copy of this tab takes the seat.
 * @returns {Promise<Token>}
 */
export async function takeToken(key, lost) {
  const tabs = stored(() => new BroadcastChannel(key));
  let token = stored(() => sessionStorage.getItem(key));
  const left = stored(() => localStorage.getItem(key));
  if (!token && left && tabs) {
    token = await new Promise((resolve) => {
      tabs.onmessage = ({ data }) => data.has === left && resolve(null);
      tabs.postMessage({ asks: left });
      setTimeout(resolve, OBJECTION_MS, left);
    });
  }
  const own = token?.split(",").length === 16 ? token : crypto.getRandomValues(new Uint8Array(16)).join();
  stored(() => [sessionStorage, localStorage].forEach((storage) => storage.setItem(key, own)));
  if (tabs) {
    tabs.onmessage = ({ data }) => {
      if (data.asks === own) tabs.postMessage({ has: own });
      if (data.takes === own) lost();
    };
    tabs.postMessage({ takes: own });
  }
  const draftKey = `snapback draft ${own}`;
  return {
    bytes: bytesOf(own),
    draft: bytesOf(stored(() => localStorage.getItem(draftKey))),
    keepDraft: (draft) => stored(() => (draft.length ? localStorage.setItem(draftKey, draft.join()) : localStorage.removeItem(draftKey))),
    release: () => stored(() => localStorage.getItem(key) === own && localStorage.removeItem(key)),
    isInherited: own === token,
    forget: () => stored(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(key))),
  };
}
