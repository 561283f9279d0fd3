import { clamp, el, maths, mix, range, rgba, tinted, unpack } from "../dom.js";
import { dotRadius } from "../dots.js";
import { termAt } from "./model.js";

const BINS = 48;
const STEP_SECONDS = 1.1;

// Reveals a sample that Python drew, so that the rows on show are the rows that get fitted.
export class Sampler {
  constructor(builder) {
    this.builder = builder;
    this.count = 0;
    this.clock = null; // from 0 to 2 through the two steps of a single draw
    const button = (label, onclick, kind = "button") => el(kind, { type: "button", onclick }, label);
    this.adders = [
      button("Draw one", () => this.drawOne(), "button.primary"),
      ...[10, 100, 1000].map((more) => button(`+${more.toLocaleString("en-US")}`, () => this.pour(more))),
    ];
    this.use = button("Fit this sample", () => builder.commit("fit"));
    this.node = el("div.bar", {}, this.adders, button("Start again", () => this.restart()), this.use);
  }

  load({ values, components }) {
    Object.assign(this, { values: unpack(values), components });
  }

  close() {
    cancelAnimationFrame(this.request);
  }

  observed() {
    return 0;
  }

  restart() {
    this.close();
    [this.count, this.clock, this.goal] = [0, null, 0];
    this.builder.changed();
    this.builder.commit("reseed");
  }

  drawOne() {
    this.count = this.goal = Math.min(Math.max(this.goal ?? 0, this.count) + 1, this.components.length);
    this.animate(2 * STEP_SECONDS, (share) => (this.clock = 2 * share));
  }

  pour(more) {
    const from = this.count;
    const goal = (this.goal = Math.min(Math.max(this.goal ?? 0, from) + more, this.components.length));
    this.clock = null;
    this.animate(0.4 * Math.log10(more), (share) => (this.count = Math.round(mix(from, goal, share))));
  }

  animate(seconds, apply) {
    this.close();
    const started = performance.now();
    const tick = (now) => {
      const share = clamp((now - started) / 1000 / seconds, 0, 1);
      apply(share);
      this.builder.changed();
      if (share < 1) this.request = requestAnimationFrame(tick);
      else this.builder.commit();
    };
    this.request = requestAnimationFrame(tick);
  }

  get latest() {
    return this.components[this.count - 1];
  }

  // The component just chosen stands out while its row is drawn.
  emphasis(k) {
    if (this.clock === null || this.clock < 0.7 || this.clock === 2) return 1;
    return k === this.latest ? 1.7 : 0.3;
  }

  draw({ plot, model, data }) {
    const { size } = model;
    const settled = this.count - (this.clock !== null && this.clock < 2);
    const at = (n) => [plot.x(this.values[n * size]), size > 1 ? plot.y(this.values[n * size + 1]) : plot.y(0) - 5];
    if (size === 1) this.drawHistogram(plot, data.colours, settled);
    const radius = dotRadius(this.count, plot.em);
    for (let n = 0; n < settled && (size > 1 || settled <= 60); n++) {
      plot.disc(at(n), radius, rgba(data.colours[this.components[n]] ?? [128, 128, 128], 0.75));
    }
    const origin = this.drawChooser(plot, model, data.colours);
    if (this.clock === null || this.clock < 1 || !model.components[this.latest]) return;
    const [x, y] = at(this.count - 1);
    const { mean } = model.components[this.latest];
    const from = size > 1 ? [plot.x(mean[0]), plot.y(mean[1])] : [x, plot.y(termAt(model.marginal(0)[this.latest], this.values[this.count - 1]))];
    const [first, second] = [clamp((this.clock - 1) * 2.5, 0, 1), clamp((this.clock - 1.5) * 2, 0, 1)];
    const place = range(2).map((j) => mix(mix(origin[j], from[j], first), [x, y][j], second));
    plot.disc(place, 0.45 * plot.em, rgba(data.colours[this.latest]), plot.ink);
  }

  // The weights as one bar, along which a marker runs and stops on the chosen component.
  drawChooser(plot, model, colours) {
    const { left, right, top } = plot.frame;
    const height = 1.5 * plot.em;
    let [edge, stop] = [left, left];
    model.components.forEach(({ weight }, k) => {
      const width = weight * (right - left);
      plot.context.fillStyle = rgba(colours[k], Math.min(this.emphasis(k), 1));
      plot.context.fillRect(edge + 1, top, width - 2, height);
      plot.text(`π = ${weight.toFixed(2)}`, edge + width / 2, top + height / 2, { colour: "#fff", weight: 600, most: width });
      if (k === this.latest) stop = edge + width * (0.1 + 0.8 * ((this.count * 0.618) % 1));
      edge += width;
    });
    if (this.clock === null) return [stop, top + height];
    const lap = right - left;
    const x = left + (((1 - (1 - Math.min(this.clock / 0.7, 1)) ** 2) * (lap + stop - left)) % lap);
    plot.fill([[x, top + height - 3], [x - 8, top + height + 11], [x + 8, top + height + 11]], plot.ink);
    return [stop, top + height];
  }

  // A few draws are not scaled up to a density, which would throw their bars off the chart.
  drawHistogram(plot, colours, count) {
    const [low, high] = plot.xRange;
    const width = (high - low) / BINS;
    const bins = range(BINS).map(() => colours.map(() => 0));
    for (let n = 0; n < count; n++) {
      const bin = bins[Math.floor((this.values[n] - low) / width)];
      if (bin) bin[this.components[n]] += 1 / (Math.max(count, 60) * width);
    }
    bins.forEach((parts, at) => {
      let base = 0;
      parts.forEach((part, k) => {
        plot.context.fillStyle = rgba(colours[k], 0.5);
        plot.context.fillRect(plot.x(low + at * width) + 0.5, plot.y(base), width * plot.xScale - 1, part * plot.yScale);
        base += part;
      });
    });
  }

  explain({ model, data }) {
    const { count, clock, latest } = this;
    for (const adder of this.adders) adder.disabled = count >= this.components.length;
    this.use.hidden = data.fewestRows === null;
    this.use.disabled = count < data.fewestRows;
    const single = clock !== null && model.components[latest];
    const oneHot = `(${model.components.map((_, k) => Number(k === latest)).join(", ")})`;
    const drawn = range(model.size).map((j) => this.values[(count - 1) * model.size + j]?.toFixed(2).replace("-", "−"));
    const tally = model.components.map(() => 0);
    for (const k of this.components.slice(0, count)) tally[k] += 1;
    const shares = model.components.map((_, k) => tinted(data.colours[k], (tally[k] / count).toFixed(2)));
    return [
      el("h3", {}, `Sampling in two steps: ${count.toLocaleString("en-US")} drawn`),
      maths("1. Draw a one-hot z from the weights π", single && clock >= 0.7 ? tinted(data.colours[latest], `→ z = ${oneHot}`) : []),
      maths("2. Draw x from that component", single && clock >= 1.5 ? tinted(data.colours[latest], `→ x = ${drawn.join(", ")}`) : []),
      count > 1 ? maths("Shares so far:", shares) : el("p.quiet", {}, "Press “Draw one” to watch both steps."),
    ];
  }
}
