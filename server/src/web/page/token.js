// The secret by which the server knows this player's seat. A tab keeps its own through a reload. A new tab takes over
// that of one which was closed, but not of one which is open, so two can play on one computer.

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
 * @param {string} key Tells one study and participant from another.
 * @param {() => void} lost Called if a copy of this tab takes the seat.
 * @returns {Promise<{bytes: Uint8Array, release: () => void}>} After `release`, no other tab takes it over.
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
  return {
    bytes: Uint8Array.from(own.split(","), Number),
    release: () => stored(() => localStorage.getItem(key) === own && localStorage.removeItem(key)),
  };
}
