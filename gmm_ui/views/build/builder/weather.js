import { clamp, component, el, fraction, maths, rgba, tinted } from "../../../canvas/dom.js";

const KINDS = ["rainy", "cold"];

// Joint, marginal and conditional probability, on a table of counts that can be edited.
class Weather {
  constructor(parent) {
    this.chosen = [0, 0];
    this.inputs = [0, 1, 2, 3].map((cell) => {
      const name = `Days that are ${KINDS[cell >> 1]} with a ${KINDS[cell & 1]} day after`;
      const input = el("input", { type: "number", min: 0, max: 999, step: 1, "aria-label": name });
      input.oninput = () => this.edit(cell, input);
      input.onchange = () => this.emit({ counts: this.counts });
      input.onfocus = () => this.choose(cell >> 1, cell & 1);
      return input;
    });
    this.shares = this.inputs.map(() => el("div.share"));
    this.margins = [0, 1, 2, 3, 4].map(() => el("td.margin"));
    const cell = (at) => el("td", {}, el("label", {}, this.inputs[at], " days", this.shares[at]));
    const head = (...names) => el("tr", {}, names.map((name) => el("th", {}, name)));
    const line = (name, ...cells) => el("tr", {}, el("th", {}, name), cells);
    const joint = el(
      "table.joint",
      {},
      head("", "tomorrow rainy", "tomorrow cold", "p(today)"),
      line("today rainy", cell(0), cell(1), this.margins[0]),
      line("today cold", cell(2), cell(3), this.margins[1]),
      line("p(tomorrow)", ...this.margins.slice(2)),
    );
    this.mosaic = el("div.mosaic");
    this.side = el("div.side");
    const caption = el("p.quiet", {}, "Areas are joint probabilities, heights are today's marginals, and widths are conditionals. Click one.");
    this.root = el("div.gmm.weather", {}, el("div.main", {}, joint, this.mosaic, caption), this.side);
    parent.append(this.root);
  }

  close() {
    this.root.remove();
  }

  show(data, emit) {
    Object.assign(this, { emit, colours: data.colours });
    if (data.origin !== this.origin) {
      this.origin = data.origin;
      this.counts = [...data.counts];
      this.inputs.forEach((input, at) => (input.value = this.counts[at]));
    }
    this.render();
  }

  edit(cell, input) {
    this.counts[cell] = clamp(Math.round(input.valueAsNumber) || 0, 0, 999);
    this.render();
  }

  choose(today, tomorrow) {
    this.chosen = [today, tomorrow];
    this.render();
  }

  render() {
    const [a, b, c, d] = this.counts;
    const [todays, tomorrows, total] = [[a + b, c + d], [a + c, b + d], a + b + c + d];
    this.shares.forEach((node, at) => (node.textContent = `p = ${ratio(this.counts[at], total)}`));
    [...todays, ...tomorrows, total].forEach((count, at) => (this.margins[at].textContent = ratio(count, total)));
    this.inputs.forEach((input, at) => input.closest("td").classList.toggle("chosen", at === 2 * this.chosen[0] + this.chosen[1]));
    this.mosaic.replaceChildren(...todays.map((count, today) => this.band(today, count)));
    if (total) this.side.replaceChildren(...this.rules(todays, tomorrows, total), this.independence(a * d === b * c));
    else this.side.replaceChildren(el("p", {}, "Give at least one day."));
  }

  band(today, count) {
    const tile = (tomorrow) => {
      const days = this.counts[2 * today + tomorrow];
      const pressed = today === this.chosen[0] && tomorrow === this.chosen[1];
      const style = `flex:${days}; background:${rgba(this.colours[tomorrow], today ? 0.25 : 0.5)}`;
      const text = `${KINDS[today]}, then ${KINDS[tomorrow]}`;
      return days ? el("button", { type: "button", style, "aria-pressed": pressed, onclick: () => this.choose(today, tomorrow) }, text) : [];
    };
    return count ? el("div", { style: `flex:${count}` }, tile(0), tile(1)) : "";
  }

  rules(todays, tomorrows, total) {
    const [today, tomorrow] = this.chosen;
    const both = this.counts[2 * today + tomorrow];
    const short = (count, of) => ratio(count, of).split(" ")[0];
    const [joint, first, second] = [both, todays[today], tomorrows[tomorrow]].map((count) => short(count, total));
    const parts = [0, 1].map((other) => short(this.counts[2 * today + other], total));
    const rule = (name, ...formula) => el("div.rule", {}, el("b", {}, name), maths(...formula));
    const undefinedAs = (event) => `undefined, since p(${event}) = 0`;
    return [
      el("h3", {}, `A: ${KINDS[today]} today. B: `, tinted(this.colours[tomorrow], `${KINDS[tomorrow]} tomorrow`), "."),
      rule("Joint: both happen", `p(A, B) = ${ratio(both, total)}`),
      rule("Marginal: sum over the other day", `p(A) = ${parts.join(" + ")} = ${ratio(todays[today], total)}`),
      rule(
        "Conditional: keep only today's row",
        "p(B | A) =",
        todays[today] ? [fraction("p(A, B)", "p(A)"), "=", fraction(joint, first), `= ${ratio(both, todays[today])}`] : undefinedAs("A"),
      ),
      rule(
        "Bayes' rule: turn the question round",
        "p(A | B) =",
        tomorrows[tomorrow] && todays[today]
          ? [fraction("p(B | A) p(A)", "p(B)"), "=", fraction(`${short(both, todays[today])} × ${first}`, second), `= ${ratio(both, tomorrows[tomorrow])}`]
          : tomorrows[tomorrow] ? "0" : undefinedAs("B"),
      ),
    ];
  }

  independence(holds) {
    const text = holds
      ? "Here p(A, B) = p(A) p(B) in every cell: the two days are independent, and today says nothing of tomorrow. Change a count to link them."
      : "Here p(A, B) differs from p(A) p(B): the days are dependent, so today is evidence about tomorrow.";
    return el("p", {}, text);
  }
}

// In lowest terms, with its decimal value.
function ratio(count, total) {
  if (!total) return "–";
  if (!count || count === total) return String(count / total);
  let [x, y] = [count, total];
  while (y) [x, y] = [y, x % y];
  return `${count / x}/${total / x} (${(count / total).toFixed(2)})`;
}

export default component(Weather);
