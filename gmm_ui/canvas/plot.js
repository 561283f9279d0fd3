import { clamp, el, rgba } from "./dom.js";

const GRID = "rgba(124,135,148,0.16)";

// A canvas with axes, sharp on dense screens. Drawing is in CSS pixels.
export class Plot {
  constructor(label, redraw) {
    this.canvas = el("canvas", { role: "img", "aria-label": label });
    this.node = el("div.plot", {}, this.canvas);
    this.context = this.canvas.getContext("2d");
    this.observer = new ResizeObserver(redraw);
    this.observer.observe(this.node);
  }

  describe(text) {
    this.canvas.setAttribute("aria-label", text);
  }

  close() {
    this.observer.disconnect();
  }

  // Match the canvas to its box, and find the frame that the margins (in ems) leave.
  measure(left = 4.2, top = 0.5) {
    const { canvas, context } = this;
    this.ratio = window.devicePixelRatio || 1;
    [this.width, this.height] = [this.node.clientWidth, this.node.clientHeight];
    const pixels = [this.width, this.height].map((length) => Math.round(length * this.ratio));
    if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
    const style = getComputedStyle(this.node);
    [this.ink, this.family, this.em] = [style.color, style.fontFamily, parseFloat(style.fontSize)];
    this.paper = getComputedStyle(this.node.closest(".gmm") ?? this.node).backgroundColor;
    this.frame = {
      left: left * this.em,
      top: top * this.em,
      right: this.width - 0.6 * this.em,
      bottom: this.height - 2.7 * this.em,
    };
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    return this.frame.right > this.frame.left && this.frame.bottom > this.frame.top;
  }

  // Widen one range until a `unit` is at most `stretch` times longer on one axis than the other.
  setRanges(x, y, units = null, stretch = 1) {
    const { left, right, top, bottom } = this.frame;
    if (units) {
      const across = ((right - left) * units[0]) / (x[1] - x[0]);
      const up = ((bottom - top) * units[1]) / (y[1] - y[0]);
      x = widened(x, Math.max(across / up / stretch, 1));
      y = widened(y, Math.max(up / across / stretch, 1));
    }
    [this.xRange, this.yRange] = [x, y];
    this.xScale = (right - left) / (x[1] - x[0]);
    this.yScale = (top - bottom) / (y[1] - y[0]);
  }

  x(value) {
    return this.frame.left + (value - this.xRange[0]) * this.xScale;
  }

  y(value) {
    return this.frame.bottom + (value - this.yRange[0]) * this.yScale;
  }

  valueAt([x, y]) {
    const { left, right, top, bottom } = this.frame;
    return [
      this.xRange[0] + (clamp(x, left, right) - left) / this.xScale,
      this.yRange[0] + (clamp(y, top, bottom) - bottom) / this.yScale,
    ];
  }

  pointer(event) {
    const box = this.canvas.getBoundingClientRect();
    const { clientX, clientY } = event.touches?.[0] ?? event;
    return [clientX - box.left, clientY - box.top];
  }

  text(text, x, y, { align = "center", size = 0.9, colour = this.ink, weight = 400, most } = {}) {
    const { context } = this;
    context.font = `${weight} ${size * this.em}px ${this.family}`;
    [context.textAlign, context.textBaseline, context.fillStyle] = [align, "middle", colour];
    context.fillText(text, x, y, most);
  }

  // An axis with one of `scales` has that scale's own ticks.
  axes(xName, yName, { wholeX = false, lowestY = -Infinity, highestY = Infinity, scales = [] } = {}) {
    const { context, em } = this;
    const { left, right, top, bottom } = this.frame;
    for (const [value, label] of ticksOn(scales[0], this.xRange, (right - left) / (5.5 * em), wholeX)) {
      this.stroke([[this.x(value), top], [this.x(value), bottom]], GRID, 1);
      this.text(label, this.x(value), bottom + 0.75 * em, { size: 0.85 });
    }
    for (const [value, label] of ticksOn(scales[1], this.yRange, (bottom - top) / (3.2 * em))) {
      if (value < lowestY || value > highestY) continue;
      this.stroke([[left, this.y(value)], [right, this.y(value)]], GRID, 1);
      const most = left - (yName ? 1.6 : 0.4) * em;
      this.text(label, left - 0.35 * em, this.y(value), { size: 0.85, align: "right", most });
    }
    this.stroke([[left, top], [left, bottom], [right, bottom]], "rgba(124,135,148,0.7)", 1);
    this.text(xName, (left + right) / 2, bottom + 1.95 * em, { size: 0.95, most: right - left });
    context.save();
    context.translate(0.65 * em, (top + bottom) / 2);
    context.rotate(-Math.PI / 2);
    this.text(yName, 0, 0, { size: 0.95, most: bottom - top });
    context.restore();
  }

  clipped(draw) {
    const { context } = this;
    const { left, right, top, bottom } = this.frame;
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    draw();
    context.restore();
  }

  trace(points) {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(clamp(x, -1e5, 1e5), clamp(y, -1e5, 1e5));
  }

  stroke(points, colour, width = 2, dash = []) {
    const { context } = this;
    this.trace(points);
    [context.strokeStyle, context.lineWidth, context.lineJoin] = [colour, width, "round"];
    context.setLineDash(dash);
    context.stroke();
    context.setLineDash([]);
  }

  fill(points, colour) {
    this.trace(points);
    this.context.fillStyle = colour;
    this.context.fill();
  }

  disc([x, y], radius, fill, outline = null, width = 2) {
    const { context } = this;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    [context.fillStyle, context.strokeStyle, context.lineWidth] = [fill, outline, width];
    if (fill) context.fill();
    if (outline) context.stroke();
  }

  handle(at, colour, number, alpha = 1) {
    this.context.globalAlpha = alpha;
    this.disc(at, 0.72 * this.em, rgba(colour), "#fff");
    this.text(String(number), at[0], at[1] + 0.5, { colour: "#fff", weight: 700 });
    this.context.globalAlpha = 1;
  }

  // The outline at `radius` standard deviations, in pixels.
  ellipse(mean, [xx, xy, , yy], radius) {
    const across = Math.sqrt(xx);
    const rest = Math.sqrt(Math.max(yy - (xy * xy) / xx, 0));
    return Array.from({ length: 65 }, (_, at) => {
      const [cos, sin] = [Math.cos((at * Math.PI) / 32), Math.sin((at * Math.PI) / 32)];
      const y = mean[1] + radius * ((xy / across) * cos + rest * sin);
      return [this.x(mean[0] + radius * across * cos), this.y(y)];
    });
  }

  // A function of x, in pixels. `alsoAt` lists values that must not be stepped over.
  curve(height, alsoAt = []) {
    const [low, high] = this.xRange;
    const values = Array.from({ length: 301 }, (_, at) => low + ((high - low) * at) / 300);
    return [...values, ...alsoAt].sort((a, b) => a - b).map((x) => [this.x(x), this.y(height(x))]);
  }

  area(points, colour) {
    this.fill([[points[0][0], this.y(0)], ...points, [points.at(-1)[0], this.y(0)]], colour);
  }
}

export function widened([low, high], factor) {
  const margin = ((high - low) * (factor - 1)) / 2;
  return [low - margin, high + margin];
}

function ticksOn(scale, [low, high], wanted, whole) {
  if (!scale) return ticks([low, high], wanted, whole);
  const inView = scale.ticks.filter(([value]) => low <= value && value <= high);
  return inView.filter((_, at) => inView.length <= 1.5 * wanted || at % 2 === 0);
}

// A value on a column's scale, in the data's own units: `Scale.back` in Python.
export function ownUnits(scale, value) {
  if (!scale) return value;
  const inverse = { log: Math.exp, root: (u) => Math.max(u, 0) ** 2, signed: Math.sinh, share: (u) => 1 / (1 + Math.exp(-u)) };
  return inverse[scale.kind](value) * scale.width - scale.shift;
}

function ticks([low, high], wanted, whole = false) {
  const rough = (high - low) / Math.max(wanted, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(power * [1, 2, 5, 10].find((size) => size * power >= rough * 0.8), whole ? 1 : 0);
  const places = Math.max(-Math.floor(Math.log10(step)), 0);
  const found = [];
  for (let at = Math.ceil(low / step); at * step <= high && found.length < 40; at++) {
    const value = at * step + 0;
    const label =
      places > 5 || step >= 1e7
        ? String(Number(value.toPrecision(8)).toExponential())
        : value.toLocaleString("en-US", { minimumFractionDigits: places, maximumFractionDigits: places });
    found.push([value, label.replaceAll("-", "−")]);
  }
  return found;
}
