import { clamp, range } from "../dom.js";
import { logDensityOver, normalDensity, posteriorOf } from "../gaussian.js";

export const LIMITS = { weight: [0.01, 0.99], mean: [-999, 999], sd: [0.05, 500], correlation: [-0.98, 0.98] };

// A mixture in one or two dimensions. Each component is { weight, mean, sd, correlation }.
export class Model {
  constructor(components) {
    this.components = structuredClone(components);
    this.size = components[0].mean.length;
  }

  // The text of a link, as built.py reads it.
  get text() {
    const numbers = ({ weight, mean, sd, correlation }) => [weight, ...mean, ...sd, ...(this.size > 1 ? [correlation] : [])];
    const short = (value) => Number(value.toPrecision(6));
    return this.components.map((component) => numbers(component).map(short).join("_")).join("~");
  }

  covariance({ sd: [x, y], correlation }) {
    return this.size === 1 ? [x * x] : [x * x, correlation * x * y, correlation * x * y, y * y];
  }

  // The other weights keep their proportions, so that all still sum to one.
  setWeight(k, wanted) {
    const { components } = this;
    if (components.length === 1) return;
    const weight = clamp(wanted, ...LIMITS.weight);
    const factor = (1 - weight) / (1 - components[k].weight);
    components.forEach((other, at) => (other.weight = at === k ? weight : Math.max(other.weight * factor, 1e-3)));
    this.renormalise();
  }

  add(mean) {
    const sd = range(this.size).map((j) => this.components.at(-1).sd[j]);
    this.components.push({ weight: 1 / this.components.length, mean, sd, correlation: 0 });
    this.renormalise();
  }

  remove(k) {
    this.components.splice(k, 1);
    this.renormalise();
  }

  renormalise() {
    const total = this.components.reduce((sum, { weight }) => sum + weight, 0);
    for (const component of this.components) component.weight /= total;
  }

  logDensities(seen = range(this.size)) {
    return this.components.map((component) => logDensityOver(component.mean, this.covariance(component), seen));
  }

  // `point` gives the first column, or both.
  posterior(point) {
    const logLikelihoods = this.logDensities(range(point.length)).map((density) => density(point));
    return posteriorOf(this.components.map(({ weight }) => weight), logLikelihoods);
  }

  // The terms of the mixture over x₂, once x₁ is known.
  predictive(first) {
    const { posteriors } = this.posterior([first]);
    return this.components.map(({ mean, sd, correlation }, k) => ({
      weight: posteriors[k],
      mean: mean[1] + ((correlation * sd[1]) / sd[0]) * (first - mean[0]),
      sd: sd[1] * Math.sqrt(1 - correlation ** 2),
    }));
  }

  // The terms of the mixture over one column alone.
  marginal(j) {
    return this.components.map(({ weight, mean, sd }) => ({ weight, mean: mean[j], sd: sd[j] }));
  }

  // A range for each column that holds all the components.
  extent() {
    return range(this.size).map((j) => [
      Math.min(...this.components.map(({ mean, sd }) => mean[j] - 3.6 * sd[j])),
      Math.max(...this.components.map(({ mean, sd }) => mean[j] + 3.6 * sd[j])),
    ]);
  }

  // The ends of a component's two axes at one standard deviation, from its mean.
  axesOf(component) {
    const [xx, xy, , yy] = this.covariance(component);
    const angle = Math.atan2(2 * xy, xx - yy) / 2;
    const gap = Math.hypot(xx - yy, 2 * xy);
    const [long, short] = [xx + yy + gap, xx + yy - gap].map((twice) => Math.sqrt(twice / 2));
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return [[long * cos, long * sin], [-short * sin, short * cos]];
  }

  // Give a component one axis ending at (x, y), and the other at right angles with this length.
  setAxes(component, [x, y], otherLength) {
    const ratio = otherLength ** 2 / Math.max(x * x + y * y, 1e-12);
    component.sd = [x * x + ratio * y * y, y * y + ratio * x * x].map((v) => clamp(Math.sqrt(v), ...LIMITS.sd));
    component.correlation = clamp((x * y * (1 - ratio)) / (component.sd[0] * component.sd[1]), ...LIMITS.correlation);
  }
}

export const termAt = ({ weight, mean, sd }, x) => weight * normalDensity(x, mean, sd * sd);
export const densityAt = (terms, x) => terms.reduce((sum, term) => sum + termAt(term, x), 0);
export const peakOf = (terms) => Math.max(...terms.map(({ mean }) => densityAt(terms, mean)));
