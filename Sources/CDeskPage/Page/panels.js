// A panel for each reader. The desk words what it shows, and says which buttons it has.

import { button, byID, element, render, showFailure } from "./dom.js";
import { putAsideButton, reportView } from "./guests.js";
import { act } from "./server.js";
import { play } from "./sound.js";

const modes = { issue: "Issue", help: "Help", take_back: "Take back" };
const symbols = { lay: "▼", hold: "●", done: "✓", stop: "✕" };

function createPanel({ id, reader }) {
  const choices = Object.entries(modes).map(([mode, caption]) => {
    const input = element("input", { type: "radio", name: `mode-${id}`, value: mode });
    input.addEventListener("change", () => act("mode", { panel: id, mode }).catch(showFailure));
    return element("label", {}, input, caption);
  });
  return element(
    "section", { id: `panel-${id}`, class: "panel", tabindex: "-1", "aria-label": reader },
    element("h2", {}, reader),
    element("fieldset", { class: "modes", "aria-label": `What ${reader} does` }, ...choices),
    element("div", { class: "sign", role: "status" }),
    element("div", { class: "buttons actions" }),
    element("div", { class: "result" }),
    element("p", { class: "last" }));
}

function updatePanel(node, panel, isSounded) {
  const { id, state, headline, name, lines, skip, wipe, report } = panel;
  node.querySelector(`input[value="${panel.mode}"]`).checked = true;
  const sign = node.querySelector(".sign");
  sign.className = `sign ${state}`;
  render(sign, [state, headline, name, lines], () => [
    element("p", { class: "headline" }, element("span", { "aria-hidden": "true" }, `${symbols[state]} `), headline),
    name && element("p", { class: "name", dir: "auto" }, name),
    ...lines.map((line) => element("p", { class: "line" }, line)),
  ]);
  const canCancel = panel.is_replacing && panel.is_idle && !panel.put_aside;
  render(node.querySelector(".actions"), [skip, wipe, panel.put_aside, canCancel], () => [
    skip && button("Skip this guest", () => act("skip", { row: skip })),
    wipe && button("Yes, wipe this card", () => act("wipe", { panel: id, uid: wipe }), { class: "main" }),
    panel.put_aside && putAsideButton(panel.put_aside, name),
    canCancel && button("Replace it later", () => act("cancel-replacement", { panel: id })),
  ]);
  render(node.querySelector(".result"), report || null, () => [report && reportView(report, { panel: id })]);
  node.querySelector(".last").textContent = panel.last_issued ? `Last card: ${panel.last_issued}` : "";

  const moment = `${state} ${panel.card_count}`;
  if (isSounded && node.dataset.moment && node.dataset.moment !== moment) play(state);
  node.dataset.moment = moment;
}

/** A page that lends its reader shows that reader's panel first, and sounds no other. */
export function showPanels(panels, ownPanel) {
  const container = byID("panels");
  for (const node of [...container.children]) {
    if (!panels.some(({ id }) => node.id === `panel-${id}`)) node.remove();
  }
  for (const panel of panels) {
    const node = byID(`panel-${panel.id}`) || container.appendChild(createPanel(panel));
    if (panel.id === ownPanel && container.firstChild !== node) container.prepend(node);
    updatePanel(node, panel, !ownPanel || panel.id === ownPanel);
  }
}
