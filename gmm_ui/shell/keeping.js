// The browser's part in keeping a visitor's work: its cookie, its history, its copy of the
// choices made for each file, and fetching downloads.

const STORE = "gmm-explorer choices";
// Long enough for a weekend, and no longer, since the computer may be shared.
const KEPT_MS = 7 * 24 * 3600 * 1000;
const ACTIONS = ["pointerdown", "click", "keydown", "change", "drop"];

// Streamlit adds one entry for a new page and more for its settings. One action should add one.
function mergeHistoryEntries() {
  let hasActed = false;
  for (const type of ACTIONS) addEventListener(type, () => (hasActed = true), true);
  addEventListener("popstate", () => (hasActed = false));
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (hasActed) push(...entry);
    else history.replaceState(...entry);
    hasActed = false;
  };
}

function storedChoices() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORE));
    return Date.now() - stored.time < KEPT_MS && stored.choices.length > 0 ? stored : null;
  } catch {
    return null;
  }
}

// A server that has started afresh is told the choices once. From then on it knows best.
function shareChoices({ epoch, heard, choices }, send) {
  const stored = storedChoices();
  if (stored && stored.epoch !== epoch && !heard) {
    send({ choices: stored.choices });
    return;
  }
  try {
    if (choices.length === 0) localStorage.removeItem(STORE);
    else localStorage.setItem(STORE, JSON.stringify({ epoch, choices, time: Date.now() }));
  } catch {
    // Storage is full or turned off, so choices last only as long as the server.
  }
}

function fetchDownloads(downloads, fetched) {
  for (const [number, address] of Object.entries(downloads)) {
    if (fetched.has(number)) continue;
    fetched.add(number);
    const link = document.createElement("a");
    link.href = `.${address}`;
    link.download = "";
    link.click();
  }
}

export default function keep({ data, setTriggerValue }) {
  if (!window.gmmFetched) {
    window.gmmFetched = new Set();
    mergeHistoryEntries();
  }
  const path = new URL(".", location.href).pathname;
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${data.cookie}; Path=${path}; SameSite=Strict${secure}`;
  shareChoices(data, (event) => setTriggerValue("event", event));
  fetchDownloads(data.downloads, window.gmmFetched);
}
