// Talks to the desk. Every path is relative, so it carries the secret of the page's own link.

/** The desk's last state, and who wants to hear of the next. */
export const desk = { state: { panels: [] }, listeners: [] };

const silence = () =>
  Object.assign(new Error("The desk does not answer."), { hint: "Ask the organiser whether it is running." });

async function request(path, options) {
  const response = await fetch(path, options).catch(() => Promise.reject(silence()));
  const body = await response.json().catch(() => Promise.reject(silence()));
  if (response.ok) return body;
  if (response.status !== 403) throw Object.assign(new Error(body.message), { hint: body.hint, isRefusal: true });
  throw Object.assign(new Error("This link has ended."), { hint: "Ask the organiser for the new one." });
}

export function post(path, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

let requestCount = 0;

export async function loadState() {
  const number = ++requestCount;
  const state = await request("state", { signal: AbortSignal.timeout(5000) });
  // An earlier request may be answered after a later one.
  if (number !== requestCount) return;
  desk.state = state;
  for (const listener of desk.listeners) listener(state);
}

/** Asks for a change, and shows its effect at once. */
export async function act(path, body) {
  try {
    return await post(path, body);
  } finally {
    await loadState();
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
