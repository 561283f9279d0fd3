import { el, iconButton, range } from "../dom.js";
import { nearest, onDrag } from "../gestures.js";

const BRUSH = 1.1; // in ems: the spray's standard deviation, and half the eraser's radius
const KEY_STRIDE = 2; // in ems
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TOOLS = {
  move: ["Move a mean", "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3"],
  draw: ["Draw points", "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4"],
  erase: ["Erase points", "M9 20l-5-5L15 4l6 6-10 10zM9 20h11M9 10l6 6"],
};

// Dragging means, and drawing and erasing rows. The server hears of each when the pointer lifts.
export class Editing {
  constructor(player) {
    this.player = player;
    this.buttons = Object.entries(TOOLS).map(([tool, [label, path]]) => iconButton(label, path, () => this.choose(tool)));
    const clear = iconButton("Clear all points, to draw your own", "M5 7h14M10 4h4M7 7l1 13h8l1-13", () => this.clear());
    this.undoer = iconButton("Undo", "M9 14L4 9l5-5M4 9h10a6 6 0 010 12h-3", () => this.undo());
    this.node = el("div.bar", {}, this.buttons, clear, this.undoer);
    this.keep([]);
    this.choose("move");
    player.root.addEventListener("keydown", (event) => this.press(event));
  }

  // A digit picks a mean, and Shift with an arrow carries it.
  press(event) {
    const { data, stages } = this.player;
    const [stage] = stages;
    if (event.key === "z" && (event.ctrlKey || event.metaKey)) return this.undo();
    if (!data.editable || this.sketch || event.target.matches("select")) return;
    if (/^[1-9]$/.test(event.key) && stage.components[event.key - 1]) this.picked = event.key - 1;
    const direction = event.shiftKey && ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    const component = Math.min(this.picked ?? 0, stage.components.length - 1);
    const drag = this.drag(stage, component);
    drag.move(stage.handles()[component].map((pixel, j) => pixel + KEY_STRIDE * stage.plot.em * direction[j]));
    drag.drop();
  }

  // The points before each edit, the latest last. Null stands for a data set that is no drawing.
  keep(history) {
    this.history = history;
    this.undoer.disabled = history.length === 0;
  }

  remember(sketch) {
    this.keep([...this.history, this.history.length > 0 || this.player.data.isDrawing ? sketch : null]);
  }

  undo() {
    if (this.history.length === 0 || this.painting) return;
    const sketch = this.history.at(-1);
    this.keep(this.history.slice(0, -1));
    if (sketch === null) return this.player.send({ kind: "undraw" }, 0, false);
    this.sketch = sketch;
    this.showSketch();
    this.sendSketch();
  }

  choose(tool) {
    this.tool = tool;
    Object.keys(TOOLS).forEach((name, at) => this.buttons[at].setAttribute("aria-pressed", name === tool));
    for (const stage of this.player.stages) stage.plot.node.classList.toggle("drawing", tool !== "move");
  }

  attach(stage, hover) {
    const meanAt = (at) => {
      if (!this.player.data.editable || stage.track.stops.length === 1 || !stage.components) return -1;
      const places = stage.handles().map((place, k) => (stage.presence(k) > 0.2 ? place : [-99, -99]));
      return nearest(places, at, 1.4 * stage.plot.em);
    };
    onDrag(stage.plot, {
      holds: (at) => this.tool !== "move" || meanAt(at) >= 0,
      grab: (at) => (this.tool !== "move" ? this.paint(stage, at) : meanAt(at) >= 0 && this.drag(stage, meanAt(at))),
      hover: (at) => hover(this.tool === "move" ? at : null),
    });
  }

  drag(stage, component) {
    const { player } = this;
    const { transport } = player;
    const resume = transport.playing;
    const { track } = stage;
    const { frame } = track.stop(Math.round(transport.position));
    const arrival = track.stops.findIndex((stop) => stop.frame === frame);
    let mean = null;
    return {
      move: (at) => {
        mean = stage.plot.valueAt(at).slice(0, stage.flat ? 1 : 2);
        stage.held = { component, mean };
        transport.jump(arrival);
      },
      drop: () => {
        if (!mean) return;
        const { step, moved } = track.frames[frame];
        player.send({ kind: "move", step, component, mean }, step && !moved ? arrival + 1 : arrival, resume);
      },
    };
  }

  paint(stage, first) {
    const { player } = this;
    const { plot } = stage;
    const size = stage.flat ? 1 : 2;
    const before = this.points();
    let [sketch, last] = [before, null];
    const move = (at) => {
      if (last && Math.hypot(at[0] - last[0], at[1] - last[1]) < 0.3 * plot.em) return;
      const reach = BRUSH * plot.em;
      if (this.tool === "draw") {
        const spray = range(last ? 2 : 5).map(() => plot.valueAt(at.map((value) => value + reach * gaussianNoise())));
        if (sketch.length < player.data.mostDrawn) sketch = [...sketch, ...spray.map((point) => point.slice(0, size))];
      } else {
        const distance = ([x, y]) => Math.hypot(plot.x(x) - at[0], stage.flat ? 0 : plot.y(y) - at[1]);
        sketch = sketch.filter((point) => distance(point) > (stage.flat ? 0.5 : 2) * reach);
      }
      last = at;
      // An eraser that meets no point changes nothing.
      if (sketch.length === before.length) return;
      if (!this.painting) this.remember(before);
      [this.sketch, this.painting] = [sketch, true];
      this.showSketch();
    };
    move(first);
    return { move, drop: () => this.painting && this.sendSketch() };
  }

  clear() {
    this.remember(this.points());
    this.sketch = [];
    this.choose("draw");
    this.showSketch();
  }

  points() {
    if (this.sketch) return this.sketch;
    const { shown } = this.player.tracks[0].rows;
    const size = this.player.data.view.names.length;
    const points = range(shown.length / size).map((n) => [...shown.subarray(n * size, (n + 1) * size)]);
    return points.filter((point) => point.every(Number.isFinite));
  }

  showSketch() {
    const { player } = this;
    for (const stage of player.stages) stage.sketch = this.sketch.flat();
    const lacking = player.data.fewestDrawn - this.sketch.length;
    player.say(lacking > 0 ? `Draw at least ${lacking} more points.` : "");
    player.transport.locked = true; // the run on show is not yet this drawing's
    player.transport.jump(0);
  }

  sendSketch() {
    const { player } = this;
    this.painting = false;
    if (this.sketch.length < player.data.fewestDrawn) return;
    const means = player.tracks[0].frames[0].components.map(({ seen }) => seen.mean);
    this.strokes = (this.strokes ?? 0) + 1;
    player.send({ kind: "drawing", points: this.sketch, means, stroke: this.strokes }, 0, false);
  }

  // A run has arrived. Strokes that it has not seen yet stay on show.
  settle(data) {
    if (this.painting || (data.stroke !== null && data.stroke < this.strokes)) return;
    this.sketch = null;
    this.player.transport.locked = false;
    if (data.stroke === null) {
      this.choose("move");
      this.keep([]);
    }
    for (const stage of this.player.stages) stage.sketch = stage.held = null;
    this.player.say("");
  }
}

function gaussianNoise() {
  return Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
}
