import { component, el, rgba } from "../dom.js";
import { nearest, onDrag } from "../gestures.js";
import { Plot } from "../plot.js";
import { Editor } from "./editor.js";
import { mixtureLesson, posteriorLesson, predictiveLesson } from "./lessons.js";
import { Model, peakOf } from "./model.js";
import { drawMixture, drawShading, handlesOf } from "./picture.js";
import { Sampler } from "./sampler.js";

const SPARSEST = 0.3; // an axis shrinks once the mixture fills less of it than this

// A mixture shaped by hand. Everything follows at once; the server only keeps it for the link.
class Builder {
  constructor(parent) {
    this.plot = new Plot("The mixture's density", () => this.draw());
    this.editor = new Editor(this);
    this.sampler = new Sampler(this);
    this.readout = el("div.readout");
    this.root = el(
      "div.gmm.builder",
      {},
      el("div.main", {}, this.plot.node, this.sampler.node),
      el("div.side", {}, this.readout, this.editor.node),
    );
    this.root.builder = this;
    parent.append(this.root);
    onDrag(this.plot, { holds: (at) => Boolean(this.handleAt(at)), grab: (at) => this.grab(at) });
  }

  close() {
    this.plot.close();
    this.sampler.close();
    this.root.remove();
  }

  show(data, emit) {
    const before = this.data;
    Object.assign(this, { data, emit });
    const lessons = { mixture: mixtureLesson, posterior: posteriorLesson, predictive: predictiveLesson };
    this.lesson = lessons[data.lesson] ?? this.sampler;
    this.sampler.node.hidden = this.lesson !== this.sampler;
    if (data.sample) this.sampler.load(data.sample);
    // An echo of this widget's own change must not undo the one that the visitor has made since.
    if (data.origin !== before?.origin) {
      this.model = new Model(data.components);
      this.observation = [...data.observation];
      Object.assign(this.sampler, { count: data.drawn, goal: data.drawn, clock: null });
      this.reframe();
    } else if (data.lesson !== before.lesson) this.reframe();
    this.changed();
  }

  wantedLimits() {
    return this.model.extent().map(([low, high], j) => {
      const [seen, margin] = [this.observation[j], (high - low) / 20];
      return this.lesson.observed(this.model) > j ? [Math.min(low, seen - margin), Math.max(high, seen + margin)] : [low, high];
    });
  }

  reframe() {
    this.limits = this.wantedLimits();
    this.height = 1.45 * peakOf(this.model.marginal(0));
    this.editor.rebuild();
  }

  changed() {
    this.editor.update();
    this.readout.replaceChildren(...this.lesson.explain(this));
    const parts = this.model.components.map(({ weight, mean }) => `weight ${weight.toFixed(2)} at ${mean.map((x) => x.toFixed(1)).join(", ")}`);
    this.plot.describe(`The density of a mixture, with components of ${parts.join("; ")}.`);
    this.draw();
  }

  commit(action = "keep") {
    const { model, plot } = this;
    const ranges = [plot.xRange, plot.yRange];
    const leaves = ({ mean, sd }) => mean.some((x, j) => x - sd[j] < ranges[j][0] || x + sd[j] > ranges[j][1]);
    const outside = model.components.some(leaves);
    const lost = this.wantedLimits().some(([low, high], j) => high - low < SPARSEST * (this.limits[j][1] - this.limits[j][0]));
    const flat = model.size === 1 && peakOf(model.marginal(0)) < SPARSEST * this.height;
    const unseen = this.observation.slice(0, this.lesson.observed(model)).some((x, j) => x < ranges[j][0] || x > ranges[j][1]);
    if (outside || lost || flat || unseen) this.reframe();
    if (model.size === 1 && peakOf(model.marginal(0)) > this.height) this.height = 1.2 * peakOf(model.marginal(0));
    this.draw();
    this.emit({ action, mixture: model.text, observation: this.observation, drawn: this.sampler.count });
  }

  reshape(change) {
    change();
    this.editor.rebuild();
    this.changed();
    this.commit();
  }

  // A new component goes where there is most room.
  addComponent() {
    const places = [0.2, 0.35, 0.5, 0.65, 0.8].flatMap((u) =>
      [0.25, 0.5, 0.75].map((v) => this.limits.map(([low, high], j) => low + (high - low) * [u, v][j])),
    );
    const density = (place) => this.model.posterior(place).evidence;
    this.reshape(() => this.model.add(places.reduce((a, b) => (density(b) < density(a) ? b : a))));
  }

  handles() {
    const { plot, model, observation } = this;
    const handles = handlesOf(plot, model);
    const observed = this.lesson.observed(model);
    if (!observed) return handles;
    const at = [plot.x(observation[0]), observed > 1 ? plot.y(observation[1]) : plot.frame.top + plot.em];
    const rounded = (value) => Math.round(value * 20) / 20;
    const grab = () => (point) => observation.splice(0, observed, ...point.slice(0, observed).map(rounded));
    return [...handles, { at, grab, observed }];
  }

  handleAt(at) {
    if (!this.plot.xRange) return undefined;
    const handles = this.handles();
    const found = handles[nearest(handles.map((handle) => handle.at), at, 1.3 * this.plot.em)];
    const line = handles.at(-1);
    return found ?? (line.observed === 1 && Math.abs(line.at[0] - at[0]) < this.plot.em ? line : undefined);
  }

  grab(at) {
    const follow = this.handleAt(at)?.grab();
    if (!follow) return null;
    const move = (to) => {
      follow(this.plot.valueAt(to));
      this.changed();
    };
    return { move, drop: () => this.commit() };
  }

  draw() {
    const { plot, model, data, lesson, limits } = this;
    if (!model || !plot.measure()) return;
    if (model.size === 1) plot.setRanges(limits[0], [0, this.height]);
    else plot.setRanges(limits[0], limits[1], [1, 1]);
    plot.axes(data.names[0], data.names[1] ?? "density");
    plot.clipped(() => {
      if (model.size > 1 && lesson !== this.sampler) drawShading(plot, model, data.colours);
      drawMixture(plot, model, data.colours, (k) => lesson.emphasis?.(k) ?? 1);
      lesson.draw(this);
    });
    for (const { at, component: k, main, observed } of this.handles()) {
      if (observed) {
        plot.disc(at, 0.72 * plot.em, plot.ink, plot.paper);
        plot.text(observed < model.size ? "x₁" : "x", at[0], at[1], { colour: plot.paper, weight: 700 });
      } else if (main) plot.handle(at, data.colours[k], k + 1);
      else plot.disc(at, 0.34 * plot.em, plot.paper, rgba(data.colours[k]), 2.5);
    }
  }
}

export default component(Builder);
