// Building elements. Strings always become text nodes, so the user's names stay text.

export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat());
  return node;
}

export function icon(path) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", path);
  return svg;
}

export function iconButton(label, path, onclick) {
  return el("button", { type: "button", title: label, "aria-label": label, onclick }, icon(path));
}

export const rgba = (colour, alpha = 1) => `rgba(${colour},${alpha})`;

export function tinted(colour, ...children) {
  return el("span.tinted", { style: `--tint:${rgba(colour)}` }, ...children);
}

export function badge(colour, number) {
  return el("span.badge", { style: `--tint:${rgba(colour)}` }, String(number));
}

// Text in which _x is a subscript, as in "π_k" or "r_nk".
export function subscripted(text) {
  const parts = text.split(/_([a-z0-9]+)/);
  return el("span", {}, parts.map((part, at) => (at % 2 ? el("sub", {}, part) : part)));
}

export function maths(...parts) {
  return el("div.maths", {}, parts.flat().map((part) => (typeof part === "string" ? subscripted(part) : part)));
}

// A quiet sentence, in which the glossary's `terms` explain themselves as they do on the page.
export function aside(text, terms = []) {
  const pieces = terms.length > 0 ? text.split(new RegExp(`\\b(${terms.map(([pattern]) => pattern).join("|")})\\b`)) : [text];
  const term = (word) => {
    const [, meaning] = terms.find(([pattern]) => new RegExp(`^(?:${pattern})$`).test(word));
    return el("span.term", { tabindex: 0, role: "term", "aria-description": meaning }, word);
  };
  return el("p.quiet", {}, pieces.map((piece, at) => (at % 2 ? term(piece) : piece)));
}

export function fraction(top, bottom) {
  return el("span.fraction", {}, subscripted(top), subscripted(bottom));
}

export function summed(terms) {
  return terms.map((term, at) => (at ? el("span", {}, "+ ", term) : term));
}

export function table(head, rows) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table", {}, line("th", head.map(subscripted)), rows.map((cells) => line("td", cells)));
}

// Three significant digits or, for a location, as many as its spread makes meaningful.
export function digits(value, spread = value) {
  if (!value || !Number.isFinite(value)) return value ? "∞" : "0";
  const places = 2 - Math.floor(Math.log10(Math.abs(spread) || 1));
  const text =
    places > 5 || Math.abs(value) >= 1e13
      ? value.toExponential(spread === value ? 1 : 3)
      : value.toLocaleString("en-US", {
          minimumFractionDigits: Math.max(places, 0),
          maximumFractionDigits: Math.max(places, 0),
        });
  return text.replaceAll("-", "−");
}

export function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Float64Array(bytes.buffer);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const mix = (from, to, share) => from + (to - from) * share;
export const range = (count) => Array.from({ length: count }, (_, at) => at);

// Streamlit calls a component again on every change, so each mount point keeps its one widget.
export function component(Widget) {
  const widgets = new WeakMap();
  return ({ parentElement, data, setTriggerValue }) => {
    if (!widgets.has(parentElement)) widgets.set(parentElement, new Widget(parentElement));
    const widget = widgets.get(parentElement);
    widget.show(data, setTriggerValue && ((event) => setTriggerValue("event", event)));
    return () => {
      widget.close();
      widgets.delete(parentElement);
    };
  };
}
