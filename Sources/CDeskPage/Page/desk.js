// Starts the page, and shows the desk's state. The page keeps nothing of its own, so a reload loses nothing.

import { byID, element, render, setNotice } from "./dom.js";
import { personView, setUpSearch } from "./guests.js";
import { showPanels } from "./panels.js";
import { relay, setUpRelay } from "./relay.js";
import { desk, loadState, pause } from "./server.js";
import { setUpSound } from "./sound.js";

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function age(seconds) {
  const [size, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([least]) => seconds >= least) || [];
  return size ? `${counted(Math.floor(seconds / size), unit)} ago` : "just now";
}

function showProgress({ guests, waiting, issued }) {
  const hasList = guests !== undefined;
  byID("count").textContent = hasList ? `${guests - waiting} of ${guests} issued` : `${counted(issued, "card")} issued`;
  Object.assign(byID("progress"), hasList ? { hidden: false, max: guests, value: guests - waiting } : { hidden: true });
}

function showHealth(state) {
  const facts = [];
  if (state.lnbits !== undefined) facts.push([state.lnbits, state.lnbits ? "LNbits answers" : "LNbits does not answer"]);
  if (state.is_record_failing) {
    facts.push([false, "The record of cards cannot be read"]);
  } else if (state.backup_age === undefined) {
    facts.push([false, "No backup yet"]);
  } else {
    const lacking = state.wallets_without_backup;
    const lack = lacking > 0 ? `, without ${counted(lacking, "newer wallet")}` : "";
    facts.push([lacking === 0, `Last backup ${age(state.backup_age)}${lack}`]);
  }
  render(byID("health"), facts, () =>
    facts.map(([isGood, text]) => element("li", { class: isGood ? "good" : "bad" }, `${isGood ? "✓" : "✕"} ${text}`)));
}

let isRelaySetUp = false;

desk.listeners.push((state) => {
  showProgress(state);
  showHealth(state);
  showPanels(state.panels, relay.panel);
  byID("unfinished").hidden = state.unfinished.length === 0;
  render(byID("unfinished").querySelector("ul"), state.unfinished, () => state.unfinished.map(personView));
  if (state.allows_relay && !isRelaySetUp) setUpRelay();
  isRelaySetUp = state.allows_relay;
});

async function follow() {
  for (;;) {
    try {
      await loadState();
      setNotice("alarm", "");
    } catch (failure) {
      setNotice("alarm", `${failure.message} ${failure.hint || ""} Hand out no card.`);
      // A panel that is out of date may say "done" of a card that is not.
      showPanels([], null);
    }
    await pause(200);
  }
}

setUpSound();
setUpSearch();
follow();
