import { badge, digits, el, maths, rgba, table } from "./dom.js";

const MOST_LISTED = 8;

// Prior × likelihood ÷ evidence = posterior, for each component.
export function bayesTable({ priors, likelihoods, posteriors, evidence }, colours) {
  const cutoff = [...posteriors].sort((a, b) => b - a)[MOST_LISTED] ?? -1;
  const rows = posteriors.map((posterior, k) => [
    badge(colours[k], k + 1),
    priors[k].toFixed(3),
    digits(likelihoods[k]),
    digits(priors[k] * likelihoods[k]),
    el("div", { style: shareStyle(colours[k], posterior) }, posterior.toFixed(3)),
  ]);
  const head = ["", "prior", "× likelihood", "= joint", "posterior"];
  return [
    table(head, rows.filter((_, k) => posteriors[k] > cutoff)),
    maths(`posterior = joint ÷ evidence, where evidence = Σ joint = ${digits(evidence)}`.split(/(?<=,) /)),
  ];
}

function shareStyle(colour, share) {
  const edge = `${(100 * share).toFixed(1)}%`;
  const fill = `linear-gradient(to right, ${rgba(colour, 0.55)} ${edge}, transparent ${edge})`;
  return `font-weight:600; padding:0 .2em; border-radius:.2em; background:${fill}`;
}
