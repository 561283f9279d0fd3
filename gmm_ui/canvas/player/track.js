import { mix, range, unpack } from "../dom.js";
import { logDensityOver, normalise, posteriorOf } from "../gaussian.js";

const UNASSIGNED = [139, 148, 160];
const REMEMBERED_FRAMES = 4;

// The rows on show, in all their fitted columns, grouped by which cells they have.
export class Rows {
  constructor(data) {
    this.size = data.columns;
    this.values = unpack(data.rows);
    this.shown = data.shown ? unpack(data.shown) : this.values;
    this.weights = data.weights && unpack(data.weights);
    this.count = this.values.length / this.size;
    this.patterns = new Map();
    for (let n = 0; n < this.count; n++) {
      const seen = this.seenIn(n);
      const key = seen.length === this.size ? "all" : seen.join();
      if (!this.patterns.has(key)) this.patterns.set(key, { seen, rows: [] });
      this.patterns.get(key).rows.push(n);
    }
  }

  seenIn(n) {
    return range(this.size).filter((j) => !Number.isNaN(this.values[n * this.size + j]));
  }
}

// One recorded run. Its frames are parameters; its stops are the half-steps between them.
export class Track {
  constructor(run, rows, view, colours) {
    Object.assign(this, { rows, colours, title: run.title, kind: run.kind, family: run.family });
    const numbers = unpack(run.numbers);
    let read = 0;
    const take = (length) => numbers.subarray(read, (read += length));
    this.frames = run.frames.map((frame) => ({
      ...frame,
      components: range(run.components).map(() => {
        const [weight, prior, count] = take(3);
        const [mean, covariance] = [take(rows.size), take(rows.size ** 2)];
        return { weight, prior, count, mean, covariance, seen: project(mean, covariance, view) };
      }),
    }));
    this.stops = stopsOf(this.frames);
    this.recent = new Map();
  }

  // A run that has ended rests at its last stop while the other one goes on.
  stop(position) {
    return this.stops[Math.min(position, this.stops.length - 1)];
  }

  // Each component as the view shows it, part of the way between two stops.
  componentsAt(position) {
    const [from, to] = [Math.floor(position), Math.ceil(position)].map((at) => this.stop(at).frame);
    const share = eased(position % 1);
    const between = (a, b) => a.map((value, at) => mix(value, b[at], share));
    return this.frames[from].components.map((start, k) => {
      const end = this.frames[to].components[k];
      return {
        weight: mix(start.weight, end.weight, share),
        count: mix(start.count, end.count, share),
        mean: between(start.seen.mean, end.seen.mean),
        covariance: between(start.seen.covariance, end.seen.covariance),
      };
    });
  }

  // The E-step at a frame: each row's responsibilities, and the colour that they blend to.
  assignment(frame) {
    if (!this.recent.has(frame)) {
      if (this.recent.size >= REMEMBERED_FRAMES) this.recent.delete(this.recent.keys().next().value);
      const shares = frame === null ? null : this.responsibilities(frame);
      this.recent.set(frame, { shares, colours: this.blend(shares) });
    }
    return this.recent.get(frame);
  }

  responsibilities(frame) {
    const { components } = this.frames[frame];
    const { values, size, patterns, count } = this.rows;
    const shares = new Float64Array(count * components.length);
    const terms = new Float64Array(components.length);
    const logPriors = components.map(({ prior }) => Math.log(prior));
    for (const { seen, rows } of patterns.values()) {
      const densities = components.map((c) => logDensityOver(c.mean, c.covariance, seen));
      for (const n of rows) {
        for (let k = 0; k < terms.length; k++) terms[k] = logPriors[k] + densities[k](values, n * size);
        normalise(terms);
        shares.set(terms, n * terms.length);
      }
    }
    return shares;
  }

  blend(shares) {
    const { count } = this.rows;
    const components = this.frames[0].components.length;
    const blended = new Uint8ClampedArray(3 * count);
    for (let n = 0; n < count; n++) {
      for (let channel = 0; channel < 3; channel++) {
        let level = shares ? 0 : UNASSIGNED[channel];
        for (let k = 0; shares && k < components; k++) {
          level += shares[n * components + k] * this.colours[k][channel];
        }
        blended[3 * n + channel] = level;
      }
    }
    return blended;
  }

  bayes(frame, n) {
    const { components } = this.frames[frame];
    const { values, size } = this.rows;
    const seen = this.rows.seenIn(n);
    const logLikelihoods = components.map((c) => logDensityOver(c.mean, c.covariance, seen)(values, n * size));
    return posteriorOf(components.map(({ prior }) => prior), logLikelihoods);
  }
}

export const eased = (share) => share * share * (3 - 2 * share);

// At each stop, `frame` gives the parameters on show and `colouring` the responsibilities.
function stopsOf(frames) {
  const stops = frames.length > 1 ? [{ phase: "start", frame: 0, colouring: null }] : [];
  frames.forEach((_, at) => {
    const next = frames[at + 1];
    if (next?.moved) return stops.push({ phase: "move", frame: at + 1, colouring: stops.at(-1).colouring });
    stops.push({ phase: next ? "E" : "end", frame: at, colouring: at });
    if (next) stops.push({ phase: "M", frame: at + 1, colouring: at });
  });
  return stops;
}

function project(mean, covariance, { matrix, shift }) {
  const dot = (left, right, start = 0) => left.reduce((sum, value, at) => sum + value * right[start + at], 0);
  const pulled = matrix.map((line) => range(mean.length).map((i) => dot(line, covariance, i * mean.length)));
  return {
    mean: matrix.map((line, at) => dot(line, mean) + shift[at]),
    covariance: matrix.flatMap((line) => pulled.map((other) => dot(line, other))),
  };
}
