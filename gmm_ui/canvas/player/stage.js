import { clamp, digits, mix, range, rgba } from "../dom.js";
import { Dots, dotRadius } from "../dots.js";
import { normalDensity, radiusHolding } from "../gaussian.js";
import { Plot, ownUnits } from "../plot.js";
import { eased } from "./track.js";

const STRIP = 0.13; // in one dimension, the share of the height that holds the rows

// One track's picture: the rows, and its components over them.
export class Stage {
  constructor(redraw) {
    this.plot = new Plot("The rows, coloured by responsibility, under the components", redraw);
    this.dots = new Dots();
    this.held = null; // { component, mean }, while a mean is dragged and until the new run arrives
    this.sketch = null; // the points of a drawing, until its run arrives
    this.marked = [];
  }

  load(track, data, limits, titled) {
    Object.assign(this, { track, data, limits, titled, flat: data.view.names.length === 1 });
    this.placed = null;
  }

  draw(position) {
    const { plot, track, data, limits } = this;
    if (!plot.measure(4.2, this.titled ? 1.6 : 0.5)) return;
    const height = 1.4 * data.bins.tallest;
    if (this.flat) plot.setRanges(limits[0], [(-STRIP * height) / (1 - STRIP), height]);
    else plot.setRanges(limits[0], limits[1], data.view.units, data.view.stretch);
    this.components = track.componentsAt(position);
    if (this.held) this.components[this.held.component].mean = this.held.mean;
    this.drawRows(position);
    plot.axes(data.view.names[0], data.view.names[1] ?? "density", { lowestY: this.flat ? 0 : -Infinity, scales: data.view.scales });
    if (this.titled) plot.text(track.title, plot.frame.left, 0.7 * plot.em, { align: "left", size: 1, weight: 600 });
    plot.clipped(() => {
      if (this.flat && !this.sketch) this.drawHistogram(position);
      if (track.kind === "kmeans") this.drawBorders();
      else if (this.flat) this.drawCurves();
      else this.drawEllipses();
      this.drawTrails(position);
      for (const n of this.sketch ? [] : this.marked) plot.disc(this.pixelOf(n), 0.5 * plot.em, null, plot.ink);
    });
    this.handles().forEach((at, k) => plot.handle(at, track.colours[k], k + 1, this.presence(k)));
  }

  describe(stop, heading) {
    const { track, data } = this;
    const place = (mean) => mean.map((value, j) => digits(ownUnits(data.view.scales[j], value))).join(", ");
    const parts = track.frames[track.stop(stop).frame].components.map(
      ({ weight, seen }, k) => `Component ${k + 1} has weight ${weight.toFixed(2)} and centre ${place(seen.mean)}.`,
    );
    const rows = `${track.title}: ${track.rows.count} rows by ${data.view.names.join(" and ")}, coloured by responsibility.`;
    this.plot.describe([rows, heading && `${heading}.`, ...parts].join(" "));
  }

  // A Bayesian component fades as it empties.
  presence(k) {
    return this.track.kind === "bayes" ? clamp(this.components[k].count / 4, 0, 1) : 1;
  }

  handles() {
    const { left, right, top, bottom } = this.plot.frame;
    return this.components.map(({ mean }) => {
      const [x, y] = this.toPixel(mean);
      return [clamp(x, left, right), clamp(y, top, bottom)];
    });
  }

  toPixel([x, y]) {
    return [this.plot.x(x), this.plot.y(this.flat ? 0 : y)];
  }

  pixelOf(n) {
    return [this.pixels[2 * n], this.pixels[2 * n + 1]];
  }

  // Rows keep their pixels until the frame, or the rows themselves, change.
  place() {
    const { plot } = this;
    const values = this.sketch ?? this.track.rows.shown;
    const key = [plot.width, plot.height, ...plot.xRange, ...plot.yRange].join();
    if (this.placed === key && !this.sketch) return;
    this.placed = this.sketch ? null : key;
    const count = values.length / (this.flat ? 1 : 2);
    const strip = plot.frame.bottom - plot.y(0);
    this.pixels = new Float32Array(2 * count);
    for (let n = 0; n < count; n++) {
      this.pixels[2 * n] = plot.x(values[this.flat ? n : 2 * n]);
      const scatter = (Math.sin(n * 12.9898) * 43758.5453) % 1;
      this.pixels[2 * n + 1] = this.flat ? plot.y(0) + strip * (0.55 + 0.33 * scatter) : plot.y(values[2 * n + 1]);
    }
  }

  drawRows(position) {
    this.place();
    const count = this.pixels.length / 2;
    const colours = this.sketch ? new Uint8Array(3 * count).fill(145) : this.rowColours(position);
    const radius = dotRadius(count, this.plot.em) * (this.flat ? 0.7 : 1);
    this.dots.paint(this.plot, this.pixels, colours, radius, count > 3000 ? 0.6 : 0.82);
  }

  assignments(position) {
    const { track } = this;
    return [Math.floor(position), Math.ceil(position)].map((at) => track.assignment(track.stop(at).colouring));
  }

  rowColours(position) {
    const [from, to] = this.assignments(position).map(({ colours }) => colours);
    if (from === to) return from;
    const share = eased(position % 1);
    const blended = new Uint8Array(from.length);
    for (let at = 0; at < from.length; at++) blended[at] = from[at] + (to[at] - from[at]) * share;
    return blended;
  }

  // Each bar is shared out among the components, as its rows are.
  drawHistogram(position) {
    const { plot, track } = this;
    const { first, width, heights } = this.data.bins;
    const [from, to] = this.assignments(position).map((assignment) => this.binShares(assignment));
    const share = eased(position % 1);
    const colours = [...track.colours.slice(0, this.components.length), [139, 148, 160]];
    heights.forEach((height, bin) => {
      const left = plot.x(first + bin * width) + 0.5;
      let base = 0;
      colours.forEach((colour, k) => {
        const part = height * mix(from[bin][k], to[bin][k], share);
        plot.context.fillStyle = rgba(colour, 0.35);
        plot.context.fillRect(left, plot.y(base), width * plot.xScale - 1, part * plot.yScale);
        base += part;
      });
    });
  }

  binShares(assignment) {
    if (assignment.bins) return assignment.bins;
    const { first, width, heights } = this.data.bins;
    const { shown, weights } = this.track.rows;
    const count = this.components.length;
    const sums = heights.map(() => [...Array(count).fill(0), 1e-9]);
    for (let n = 0; assignment.shares && n < shown.length; n++) {
      const bin = sums[Math.floor((shown[n] - first) / width)];
      for (let k = 0; bin && k < count; k++) bin[k] += assignment.shares[n * count + k] * (weights?.[n] ?? 1);
    }
    assignment.bins = sums.map((bin) => bin.map((sum) => sum / bin.reduce((a, b) => a + b)));
    return assignment.bins;
  }

  drawCurves() {
    const { plot, components } = this;
    const term = ({ weight, mean, covariance }, x) => weight * normalDensity(x, mean[0], covariance[0]);
    const near = ({ mean, covariance }) => range(25).map((at) => mean[0] + ((at - 12) / 3) * Math.sqrt(covariance[0]));
    const total = (x) => components.reduce((sum, component) => sum + term(component, x), 0);
    plot.stroke(plot.curve(total, components.flatMap(near)), plot.ink, 1.5, [5, 4]);
    components.forEach((component, k) => {
      const points = plot.curve((x) => term(component, x), near(component));
      plot.stroke(points, rgba(this.track.colours[k], this.presence(k)), 3);
    });
  }

  drawEllipses() {
    this.components.forEach(({ mean, covariance }, k) => {
      const [colour, presence] = [this.track.colours[k], this.presence(k)];
      const outline = this.plot.ellipse(mean, covariance, radiusHolding(0.95));
      this.plot.fill(outline, rgba(colour, 0.07 * presence));
      this.plot.stroke(outline, rgba(colour, presence), 2.5);
      this.plot.stroke(this.plot.ellipse(mean, covariance, radiusHolding(0.5)), rgba(colour, 0.55 * presence), 1.2);
    });
  }

  // Where the nearest mean changes. With hidden columns there is no such line to draw.
  drawBorders() {
    if (this.data.columns > 2) return;
    const { left, right, top, bottom } = this.plot.frame;
    const centres = this.components.map(({ mean }) => this.toPixel(mean));
    centres.forEach(([x, y], k) => {
      let cell = [[left, top], [right, top], [right, bottom], [left, bottom]];
      for (const [u, v] of centres) {
        cell = cut(cell, ([a, b]) => (a - x) ** 2 + (b - y) ** 2 - (a - u) ** 2 - (b - v) ** 2);
      }
      this.plot.fill(cell, rgba(this.track.colours[k], 0.09));
    });
  }

  drawTrails(position) {
    const { plot, track } = this;
    const passed = track.frames.slice(0, track.stop(Math.floor(position)).frame + 1);
    this.components.forEach(({ mean }, k) => {
      const points = [...passed.map((frame) => frame.components[k].seen.mean), mean].map((at) => this.toPixel(at));
      const colour = rgba(track.colours[k], this.presence(k));
      plot.context.globalAlpha = 0.75 * this.presence(k);
      plot.stroke(points, plot.ink, 1.5);
      plot.context.globalAlpha = 1;
      for (const at of points.slice(0, 30)) plot.disc(at, 2.5, colour);
    });
  }
}

// The part of a polygon in which a linear function is not above zero.
function cut(polygon, level) {
  return polygon.flatMap((point, at) => {
    const next = polygon[(at + 1) % polygon.length];
    const [here, there] = [level(point), level(next)];
    const crossing = here * there < 0 ? [point.map((value, j) => mix(value, next[j], here / (here - there)))] : [];
    return here <= 1e-6 ? [point, ...crossing] : crossing;
  });
}
