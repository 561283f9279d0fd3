import { component, el } from "../../canvas/dom.js";

const STORE = "gmm-explorer course";

// The chapters as a row of links. The browser remembers which are solved, and the one last open.
class Contents {
  constructor(parent) {
    this.root = el("nav.contents", { "aria-label": "Chapters" });
    parent.append(this.root);
  }

  close() {
    this.root.remove();
  }

  show({ chapters, appendices, current, asked, solved }, emit) {
    const kept = recall();
    const done = [...new Set([...kept.solved, ...solved])];
    const isChapter = (key) => chapters.some(([other]) => other === key);
    const resumes = !this.current && !asked && kept.last !== current && isChapter(kept.last);
    remember({ solved: done, last: resumes || !isChapter(current) ? kept.last : current });
    if (resumes) emit({ chapter: kept.last });

    const link = (key, title, text) => {
      const onclick = (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        emit({ chapter: key });
      };
      const name = done.includes(key) ? `${title} (solved)` : title;
      const marks = { "aria-label": name, title: name, "aria-current": key === current && "page" };
      return el(done.includes(key) ? "a.solved" : "a", { href: `?learn.chapter=${key}`, onclick, ...marks }, text);
    };
    const state = JSON.stringify([current, done]);
    if (state === this.state) return;
    this.root.replaceChildren(
      ...chapters.map(([key, title], at) => link(key, title, String(at + 1))),
      ...appendices.map(([key, title]) => link(key, title, title)),
    );
    this.root.scrollLeft = this.root.querySelector("[aria-current=page]").offsetLeft - this.root.clientWidth / 2;
    if (this.current && this.current !== current) {
      document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
      // The next Tab then leads into the new chapter, and not back through this row.
      document.querySelector(".st-key-widget-learn-present input")?.focus({ preventScroll: true });
    }
    Object.assign(this, { state, current });
  }
}

function recall() {
  try {
    const { solved, last } = JSON.parse(localStorage.getItem(STORE));
    return { solved: [...solved], last };
  } catch {
    return { solved: [] };
  }
}

function remember(progress) {
  try {
    localStorage.setItem(STORE, JSON.stringify(progress));
  } catch {
    // Storage is full or turned off, so progress lasts only for this visit.
  }
}

export default component(Contents);
