import { clamp, range, rgba } from "../dom.js";
import { radiusHolding } from "../gaussian.js";
import { LIMITS, densityAt, termAt } from "./model.js";

const SHADING_COLUMNS = 130;
const HANDLE_RADIUS = radiusHolding(0.95);

// The mixture itself: curves in one dimension, shading and ellipses in two.
export function drawMixture(plot, model, colours, emphasis = () => 1) {
  if (model.size === 1) {
    const terms = model.marginal(0);
    const peaks = terms.map(({ mean }) => mean);
    terms.forEach((term, k) => {
      const points = plot.curve((x) => termAt(term, x), peaks);
      plot.area(points, rgba(colours[k], 0.14 * emphasis(k) ** 2));
      plot.stroke(points, rgba(colours[k], Math.min(emphasis(k), 1)), 2.5);
    });
    plot.stroke(plot.curve((x) => densityAt(terms, x), peaks), plot.ink, 2, [6, 4]);
    return;
  }
  model.components.forEach((component, k) => {
    for (const [share, width] of [[0.95, 2], [0.5, 1]]) {
      const outline = plot.ellipse(component.mean, model.covariance(component), radiusHolding(share));
      plot.stroke(outline, rgba(colours[k], Math.min(emphasis(k), 1)), width * Math.max(emphasis(k), 1));
    }
  });
}

// Opacity shows the density, and hue the responsibilities.
export function drawShading(plot, model, colours) {
  const { left, right, top, bottom } = plot.frame;
  const [width, height] = [SHADING_COLUMNS, Math.ceil((SHADING_COLUMNS * (bottom - top)) / (right - left))];
  const image = new ImageData(width, height);
  const densities = model.logDensities();
  const termsAt = (point) => model.components.map(({ weight }, k) => weight * Math.exp(densities[k](point)));
  const sum = (values) => values.reduce((a, b) => a + b);
  const peak = Math.max(...model.components.map(({ mean }) => sum(termsAt(mean))));
  for (let at = 0; at < width * height; at++) {
    const [u, v] = [((at % width) + 0.5) / width, (Math.floor(at / width) + 0.5) / height];
    const terms = termsAt(plot.valueAt([left + u * (right - left), top + v * (bottom - top)]));
    const total = sum(terms);
    for (let channel = 0; channel < 3; channel++) {
      image.data[4 * at + channel] = sum(terms.map((term, k) => term * colours[k][channel])) / total;
    }
    image.data[4 * at + 3] = 190 * (total / peak) ** 0.7;
  }
  const small = new OffscreenCanvas(width, height);
  small.getContext("2d").putImageData(image, 0, 0);
  plot.context.drawImage(small, left, top, right - left, bottom - top);
}

// What can be dragged: each is { at, component, main, grab }, and grab() gives a function of the value pointed at.
export function handlesOf(plot, model) {
  const place = (x, y) => [plot.x(x), plot.y(y)];
  const inRange = (value) => clamp(value, ...LIMITS.mean);
  return model.components.flatMap((component, k) => {
    const handle = (at, main, grab) => ({ at, component: k, main, grab });
    const { mean, sd } = component;
    if (model.size === 1) {
      const height = (x) => Math.min(termAt(model.marginal(0)[k], x), plot.yRange[1]);
      const widen = ([x]) => (sd[0] = clamp(Math.abs(x - mean[0]), ...LIMITS.sd));
      const carry = ([x, y]) => {
        mean[0] = inRange(x);
        model.setWeight(k, y * sd[0] * Math.sqrt(2 * Math.PI));
      };
      return [
        handle(place(mean[0] + sd[0], height(mean[0] + sd[0])), false, () => widen),
        handle(place(mean[0], height(mean[0])), true, () => carry),
      ];
    }
    const axes = model.axesOf(component);
    const ends = range(2).map((j) =>
      handle(place(...mean.map((centre, i) => centre + HANDLE_RADIUS * axes[j][i])), false, () => {
        const other = Math.hypot(...axes[1 - j]);
        return (point) => model.setAxes(component, point.map((value, i) => (value - mean[i]) / HANDLE_RADIUS), other);
      }),
    );
    return [...ends, handle(place(...mean), true, () => (point) => mean.splice(0, 2, ...point.map(inRange)))];
  });
}
