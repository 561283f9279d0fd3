import { bayesTable } from "../bayes.js";
import { aside, digits, el, maths, range, rgba, summed, tinted } from "../dom.js";
import { densityAt, peakOf, termAt } from "./model.js";

// What each tab adds to the picture (`draw`) and says beside it (`explain`). `observed` is how many
// columns of the observation it uses.

const plain = (value) => String(Number(value.toFixed(2))).replace("-", "−");
// A small weight or spread keeps two digits, since it must never read as 0.
const small = (value) => (Math.abs(value) < 0.1 ? String(Number(value.toPrecision(2))).replace("-", "−") : plain(value));

export const mixtureLesson = {
  observed: () => 0,
  draw() {},
  explain({ model, data }) {
    const term = (component, k) => {
      const covariance = model.covariance(component).map((value) => small(Number(value.toFixed(6))));
      const mean = component.mean.map((value) => plain(value));
      const inside =
        model.size === 1
          ? `mean ${mean}, variance ${covariance}`
          : `(${mean.join(", ")}), [${covariance.slice(0, 2).join(" ")}; ${covariance.slice(2).join(" ")}]`;
      return tinted(data.colours[k], `${small(component.weight)} N(${inside})`);
    };
    const hint =
      model.size === 1
        ? "Drag a peak to set its mean and weight, and the small dot to set its spread."
        : "Each term gives a mean and a covariance matrix. Drag a centre, or a small dot to stretch and turn.";
    return [
      el("h3", {}, model.components.length === 1 ? "One Gaussian" : "A weighted sum of Gaussians"),
      maths("p(x) =", summed(model.components.map(term))),
      aside(`The weights are positive and sum to 1, so this is a density too. ${hint}`, data.terms),
    ];
  },
};

export const posteriorLesson = {
  observed: (model) => model.size,
  draw({ plot, model, data, observation }) {
    if (model.size > 1) return;
    const x = plot.x(observation[0]);
    plot.stroke([[x, plot.frame.top], [x, plot.frame.bottom]], plot.ink, 1);
    // The joint terms, stacked, reach the mixture's own curve: their sum is the evidence.
    let base = 0;
    model.marginal(0).forEach((term, k) => {
      const top = base + termAt(term, observation[0]);
      plot.stroke([[x, plot.y(base)], [x, plot.y(top)]], rgba(data.colours[k]), 10);
      base = top;
    });
  },
  explain({ model, data, observation }) {
    const point = observation.slice(0, model.size);
    const values = point.map((value) => plain(value)).join(", ");
    return [
      el("h3", {}, `Which component gave x = ${model.size > 1 ? `(${values})` : values}?`),
      maths("p(z = k | x) = π_k × N(x | μ_k, Σ_k) ÷ p(x)"),
      ...bayesTable(model.posterior(point), data.colours),
      aside("The component z is hidden: a latent variable. Drag the observation.", data.terms),
    ];
  },
};

export const predictiveLesson = {
  observed: () => 1,
  draw({ plot, model, data, observation }) {
    const terms = model.predictive(observation[0]);
    const { left, right, top, bottom } = plot.frame;
    const x = plot.x(observation[0]);
    const reach = ((x < (left + 3 * right) / 4 ? 0.22 : -0.22) * (right - left)) / peakOf(terms);
    const values = range(241).map((at) => plot.yRange[0] + ((plot.yRange[1] - plot.yRange[0]) * at) / 240);
    const sideways = (height) => values.map((y) => [x + reach * height(y), plot.y(y)]);
    const whole = sideways((y) => densityAt(terms, y));
    plot.context.globalAlpha = 0.8;
    plot.fill([[x, bottom], ...whole, [x, top]], plot.paper);
    plot.context.globalAlpha = 1;
    terms.forEach((term, k) => {
      const points = sideways((y) => termAt(term, y));
      plot.fill([[x, bottom], ...points, [x, top]], rgba(data.colours[k], 0.3));
      plot.stroke(points, rgba(data.colours[k]), 1.5);
    });
    plot.stroke(whole, plot.ink, 2.5);
    plot.stroke([[x, top], [x, bottom]], plot.ink, 1);
    const mean = plot.y(meanOf(terms));
    plot.stroke([[x - 7, mean], [x + 7, mean]], plot.ink, 2);
    plot.text("mean", x - Math.sign(reach) * 10, mean, { align: reach > 0 ? "right" : "left" });
  },
  explain({ model, data, observation }) {
    const terms = model.predictive(observation[0]);
    const term = ({ weight, mean, sd }, k) => tinted(data.colours[k], `${weight.toFixed(3)} N(${plain(mean)}, sd ${small(sd)})`);
    const mean = meanOf(terms);
    const valley = densityAt(terms, mean) < 0.5 * peakOf(terms) ? ", falls in a valley: it is a poor guess" : ", is only a summary";
    return [
      el("h3", {}, `Having seen x₁ = ${plain(observation[0])}, what of x₂?`),
      maths("p(x₂ | x₁) =", summed(terms.map(term))),
      ...bayesTable(model.posterior(observation.slice(0, 1)), data.colours).slice(0, 1),
      aside(`The posterior gives the new weights. The mean, ${digits(mean, 5)}${valley}.`, data.terms),
    ];
  },
};

const meanOf = (terms) => terms.reduce((sum, { weight, mean }) => sum + weight * mean, 0);
