// Builds and updates elements. Text only ever becomes a text node, so no label can turn into markup.

export const byID = (id) => document.getElementById(id);

/** A child may be a node, a string, or something false that is left out. */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

const shownData = new WeakMap();

/** Fills a container anew if its data has changed. The keyboard's focus stays on a button that is still there. */
export function render(container, data, build) {
  const text = JSON.stringify(data);
  if (shownData.get(container) === text) return;
  shownData.set(container, text);
  const buttons = () => [...container.querySelectorAll("button")];
  const place = buttons().indexOf(document.activeElement);
  const caption = place < 0 ? null : document.activeElement.textContent;
  container.replaceChildren(...build().filter(Boolean));
  if (caption === null) return;
  const isSame = buttons()[place] && buttons()[place].textContent === caption;
  (isSame ? buttons()[place] : container.closest("[tabindex]") || byID("search")).focus();
}

/** Shows a notice, or hides it if there is no text. */
export function setNotice(id, text) {
  if (byID(id).textContent !== (text || "")) byID(id).textContent = text || "";
  byID(id).hidden = !text;
}

/**
 * Asks a question, and gives the value of the chosen answer, or undefined. Leaving has the focus, so that a stray Enter
 * changes nothing.
 */
export function ask(title, text, answers, leaving = "Cancel") {
  const dialog = byID("dialog");
  if (dialog.open) return Promise.resolve(undefined);
  byID("dialog-title").textContent = title;
  byID("dialog-text").textContent = text;
  return new Promise((resolve) => {
    let chosen;
    const answerButton = ({ caption, value }, attributes) => {
      const node = element("button", { type: "button", ...attributes }, caption);
      node.addEventListener("click", () => {
        chosen = value;
        dialog.close();
      });
      return node;
    };
    const choices = answers.map((answer) => answerButton(answer, { class: "main" }));
    dialog.querySelector(".buttons").replaceChildren(...choices, answerButton({ caption: leaving }, { autofocus: "" }));
    dialog.addEventListener("close", () => resolve(chosen), { once: true });
    dialog.showModal();
  });
}

export const showFailure = (failure) => ask(failure.message, failure.hint || "", [], "OK");

/** A button that takes no second press while its action runs, and shows why the action has failed. */
export function button(caption, action, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, caption);
  node.addEventListener("click", async () => {
    if (node.hasAttribute("aria-disabled")) return;
    node.setAttribute("aria-disabled", "true");
    try {
      await action();
    } catch (failure) {
      await showFailure(failure);
    }
    node.removeAttribute("aria-disabled");
  });
  return node;
}
