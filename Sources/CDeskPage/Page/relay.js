// Lends this computer's reader to the desk: each APDU goes on to BTCPay Vault, and its reply goes back.

import { byID, setNotice } from "./dom.js";
import { pause, post } from "./server.js";

const vaultAddress = "http://127.0.0.1:65092/nfc-bridge/v1";

/** `panel` is the id of this computer's panel. `stay` names the present stay of a card, and is null without one. */
export const relay = { secret: null, panel: null, stay: null };

/** Ends the open request to the desk, so that it hears of a change at once. */
let interrupt = () => {};
/** Ends the wait for the card to leave. Vault may not be able to send an APDU during that wait. */
let stopWatching = () => {};
let lastAPDUAt = 0;

/** Vault allows no request header, so the JSON goes as plain text. */
async function askVault(path, { body, signal } = {}) {
  const response = await fetch(vaultAddress + path, { method: "POST", body, signal });
  if (!response.ok) throw Object.assign(new Error("Vault has refused"), { status: response.status });
  return response;
}

function setStay(stay) {
  relay.stay = stay;
  interrupt();
}

/** Takes a card that does not answer for lifted, unless another has come meanwhile. */
function endStay(stay) {
  if (relay.stay === stay) relay.stay = null;
}

/** Gives the card's reply with its status word, or nothing if the card has left. */
async function transmit(apdu) {
  const { stay } = relay;
  lastAPDUAt = Infinity;
  stopWatching();
  try {
    const response = await askVault("/", { body: JSON.stringify({ apdu }), signal: AbortSignal.timeout(5000) });
    const { data, status } = await response.json();
    return data + status.toString(16).padStart(4, "0");
  } catch (failure) {
    endStay(stay);
    return undefined;
  } finally {
    lastAPDUAt = performance.now();
  }
}

async function waitUntilCardLeaves() {
  for (;;) {
    while (performance.now() - lastAPDUAt < 250) await pause(100);
    const watch = new AbortController();
    stopWatching = () => watch.abort();
    try {
      return await askVault("/wait-for-disconnected", { signal: watch.signal });
    } catch (failure) {
      // Vault answers 409 if it has no card.
      if (failure.status === 409) return undefined;
      if (!watch.signal.aborted) throw failure;
    }
  }
}

/** Follows the cards on the reader. It throws once Vault has gone, or has withdrawn its permission. */
async function watchCards() {
  for (;;) {
    await askVault("/wait-for-card");
    lastAPDUAt = performance.now();
    setStay(crypto.randomUUID());
    await waitUntilCardLeaves();
    setStay(null);
  }
}

async function openRelay() {
  const opened = await post("open-relay", { relay: sessionStorage.getItem("relay") });
  Object.assign(relay, { secret: opened.relay, panel: opened.panel });
  sessionStorage.setItem("relay", opened.relay);
}

/** Keeps one request to the desk open, which also tells the desk that this page is still there. */
async function passAPDUs(session) {
  let answered = {};
  while (session.isOpen) {
    const request = new AbortController();
    interrupt = () => request.abort();
    try {
      const stay = relay.stay;
      const errand = await post("relay", { relay: relay.secret, stay, ...answered }, { signal: request.signal });
      interrupt = () => {};
      if (errand.give_up) endStay(stay);
      // An APDU that was meant for a card which has left must not reach the next one.
      const isDue = errand.apdu && relay.stay === stay;
      answered = isDue ? { number: errand.number, reply: await transmit(errand.apdu) } : {};
    } catch (failure) {
      if (request.signal.aborted) continue;
      // The desk forgets a page that has been silent for a minute, as on a laptop that has slept.
      if (failure.isRefusal) await openRelay().catch(() => {});
      await pause(500);
    }
  }
}

function vaultAdvice(failure) {
  if (failure.hint) return `${failure.message} ${failure.hint}`;
  if (failure.status === 401) return "BTCPay Vault has not been given your permission. Try again, and allow this page there.";
  if (failure.status === 429) return "BTCPay Vault has been asked too often. Wait a minute, and try again.";
  return "BTCPay Vault does not answer. Start it on this computer, plug the reader in, and try again.";
}

async function lendReader() {
  const session = { isOpen: true };
  byID("lend").hidden = true;
  setNotice("vault", "Waiting for BTCPay Vault, which may ask for your permission.");
  try {
    await askVault("/request-permission");
    await openRelay();
    setNotice("vault", "");
    passAPDUs(session);
    await watchCards();
  } catch (failure) {
    setNotice("vault", vaultAdvice(failure));
  }
  session.isOpen = false;
  setStay(null);
  byID("lend").hidden = false;
}

export function setUpRelay() {
  byID("lend").hidden = false;
  byID("lend").addEventListener("click", lendReader);
  // Without this the desk would take five seconds to notice that the card is out of reach.
  window.addEventListener("pagehide", () => {
    if (relay.secret) post("relay", { relay: relay.secret }, { keepalive: true }).catch(() => {});
  });
  if (sessionStorage.getItem("relay")) lendReader();
}
