// Datagrams to and from the server, over a WebRTC channel that neither orders nor repeats them.

/** How long the server's answer, and then the channel, may take. */
const PATIENCE_MS = 12000;
/** A game that asks for its seat, and hears nothing for this long, needs a new channel. */
const SILENCE_MS = 3000;
/** The browser holds messages back after a loss. Beyond this many bytes, a datagram is better lost than late. */
const MOST_HELD = 3000;
/** The message for each refusal of an offer. */
const REFUSALS = new Map([[403, "code"], [429, "busy"], [503, "busy"]]);

export class Channel {
  /** @type {Uint8Array[]} */
  arrived = [];
  /** @type {(() => void) | undefined} */
  onarrival;
  /** @type {RTCPeerConnection | undefined} */
  #connection;
  /** @type {RTCDataChannel | undefined} */
  #data;
  #code;
  #quietSince = 0;
  #isClosed = false;

  /** @param {string} code */
  constructor(code) {
    this.#code = code;
  }

  /** @returns {Promise<string | undefined>} The id of the message that says why it did not open. */
  async open() {
    this.#quietSince = Infinity;
    const trouble = await this.#negotiate().catch(() => "unreachable");
    this.#quietSince = performance.now();
    return trouble;
  }

  /** @returns {Promise<string | undefined>} */
  async #negotiate() {
    this.#connection?.close();
    const connection = (this.#connection = new RTCPeerConnection());
    const data = (this.#data = connection.createDataChannel("game", { ordered: false, maxRetransmits: 0 }));
    data.binaryType = "arraybuffer";
    data.onmessage = (event) => {
      this.#quietSince = performance.now();
      this.arrived.push(new Uint8Array(event.data));
      this.onarrival?.();
    };
    // The offer goes before any of this computer's addresses is in it. The server learns the one that it needs from UDP.
    const offer = await connection.createOffer();
    await connection.setLocalDescription(offer);
    const request = { method: "POST", body: offer.sdp, signal: AbortSignal.timeout(PATIENCE_MS) };
    const answer = await fetch(`offer?${new URLSearchParams({ code: this.#code })}`, request);
    if (!answer.ok) return REFUSALS.get(answer.status) ?? "unreachable";
    await connection.setRemoteDescription({ type: "answer", sdp: await answer.text() });
    return new Promise((resolve) => {
      data.onopen = () => resolve(undefined);
      setTimeout(resolve, PATIENCE_MS, "blocked");
    });
  }

  /**
   * @param {Uint8Array<ArrayBuffer>} datagram
   * @param {boolean} isGreeting
   */
  send(datagram, isGreeting) {
    if (isGreeting && !this.#isClosed && performance.now() - this.#quietSince > SILENCE_MS) {
      this.open();
    } else if (this.#data?.readyState === "open" && this.#data.bufferedAmount <= MOST_HELD) {
      this.#data.send(datagram);
    }
  }

  close() {
    this.#isClosed = true;
    this.#connection?.close();
  }
}
