// Finding and adding guests, and what can be done with one guest's card.

import { ask, button, byID, element, render } from "./dom.js";
import { act, desk, post } from "./server.js";

const stateWords = {
  active: "Has a card",
  pending: "Card not finished",
  revoked: "Card blocked",
  wiping: "Card taken back",
  wiped: "Card taken back",
};

const nameOf = (report) => report.label || "this card's holder";

export function putAsideButton(uid, label) {
  return button("Put the card aside", async () => {
    const text = "That card will be blocked, so keep it apart from the blank ones. The guest gets another.";
    if (await ask(`Put the card of ${label} aside?`, text, [{ caption: "Put it aside", value: true }])) {
      await act("put-aside", { uid });
    }
  });
}

/** Shows the insert in a hidden frame, and opens the browser's dialog for printing. */
function reprintButton(uid) {
  return button("Reprint insert", () => {
    const frame = byID("printer");
    const printed = new Promise((resolve, reject) => {
      frame.onload = () => {
        if (!frame.contentDocument.querySelector("article")) return reject(new Error("The insert cannot be made."));
        frame.contentWindow.print();
        return resolve();
      };
    });
    frame.src = `insert/${uid}`;
    return printed;
  });
}

/**
 * A card's balance, its history and its buttons.
 *
 * `panel` is the id of the reader that has read the card, if one has. `onChange` gets the card's next report.
 */
export function reportView(report, { panel, onChange = () => {} }) {
  const block = button(report.is_blocked ? "Block again" : "Block", async () => {
    const text = "It stops paying at once. The money stays in the guest's wallet.";
    if (await ask(`Block the card of ${nameOf(report)}?`, text, [{ caption: "Block it", value: true }])) {
      onChange(await act("block", { uid: report.uid }));
      await search();
    }
  });
  const replace = button("Replace", async () => {
    const readers = desk.state.panels.filter(({ id }) => !panel || id === panel);
    const answers = readers.map(({ id, reader }) => ({
      caption: readers.length > 1 ? `Replace it on ${reader}` : "Replace it",
      value: id,
    }));
    const text = "Make sure that this is the guest: the old card is blocked, and the new one gets its money.";
    const chosen = await ask(`Replace the card of ${nameOf(report)}?`, text, answers);
    if (!chosen) return;
    await act("replace", { uid: report.uid, panel: chosen });
    onChange(null);
    byID(`panel-${chosen}`).focus();
  });
  const amounts = [
    report.balance !== null && `Balance: ${report.balance.toLocaleString()} sats`,
    report.left_today !== null && `left of today's limit: ${report.left_today.toLocaleString()} sats`,
  ];
  const history = report.history.map(({ time, what, reason }) => {
    const when = new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
    return element("li", {}, element("time", {}, when), reason ? ` ${what} (${reason})` : ` ${what}`);
  });
  return element(
    "div", { class: "report" },
    !panel && element("h3", { dir: "auto" }, report.label || "A card without a name"),
    !panel && element("p", {}, element("strong", {}, report.status === "ok" ? "✓ " : "✕ ", report.advice)),
    amounts[0] && element("p", {}, amounts.filter(Boolean).join(", ")),
    history.length > 0 && element("ul", { "aria-label": "History" }, ...history),
    element(
      "div", { class: "buttons" },
      report.can_block && block, report.can_replace && replace, report.can_reprint && reprintButton(report.uid)));
}

function showDetails(report) {
  render(byID("details"), report, () => (report ? [reportView(report, { onChange: showDetails })] : []));
  if (report) byID("details").focus();
}

function clearSearch() {
  byID("search").value = "";
  sessionStorage.removeItem("search");
  return search();
}

async function choose(row, panel) {
  await act("choose", { row, panel });
  await clearSearch();
  byID(`panel-${panel}`).focus();
}

const issuingPanels = () => desk.state.panels.filter(({ mode }) => mode === "issue");

export function personView(person) {
  const readers = issuingPanels();
  let buttons;
  if (!person.row) {
    buttons = [
      button("Check card", async () => showDetails(await post("check", { uid: person.uid }))),
      person.state === "active" && reprintButton(person.uid),
    ];
  } else if (person.uid) {
    buttons = [putAsideButton(person.uid, person.label)];
  } else {
    buttons = readers.map(({ id, reader }) =>
      button(readers.length > 1 ? `Next on ${reader}` : "Issue next", () => choose(person.row, id)));
  }
  const state = stateWords[person.state] || (person.uid ? stateWords.pending : "Waiting for a card");
  return element(
    "li", {}, element("strong", { dir: "auto" }, person.label), element("span", {}, state),
    element("div", { class: "buttons" }, ...buttons));
}

function addingView(name) {
  const add = button(`Add “${name}” as a new guest`, async () => {
    const text = "Check the spelling first. Search for the guest again if they may be on the list already.";
    if (!(await ask(`Add ${name}?`, text, [{ caption: "Add the guest", value: true }]))) return;
    const { row } = await act("add", { name });
    const readers = issuingPanels();
    await (readers.length === 1 ? choose(row, readers[0].id) : search());
  });
  return element("li", {}, add);
}

async function search() {
  const text = byID("search").value.trim();
  const { found, more } = text ? await post("find", { text }) : { found: [], more: 0 };
  if (text !== byID("search").value.trim()) return;
  const note = more > 0 ? `${more} more fit, so type more of the name.` : "";
  byID("search-note").textContent = text && found.length === 0 ? "Nobody has that name." : note;
  const canAdd = desk.state.has_list && text;
  const readers = issuingPanels().map(({ id }) => id);
  render(byID("found"), [found, canAdd, readers], () => [...found.map(personView), canAdd && addingView(text)]);
}

export function setUpSearch() {
  // The page's alarm says so if the desk does not answer.
  const searchQuietly = () => search().catch(() => {});
  byID("search").addEventListener("input", () => {
    showDetails(null);
    sessionStorage.setItem("search", byID("search").value);
    searchQuietly();
  });
  byID("search").value = sessionStorage.getItem("search") || "";
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byID("search") || byID("dialog").open) return;
    event.preventDefault();
    byID("search").focus();
    byID("search").select();
  });
  // The results follow each card, on whichever reader it is laid.
  let seen;
  desk.listeners.push(({ panels, waiting, unfinished }) => {
    const present = JSON.stringify([waiting, unfinished, panels.map((panel) => [panel.mode, panel.card_count])]);
    if (present !== seen) searchQuietly();
    seen = present;
  });
}
