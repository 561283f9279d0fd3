// Gaussian arithmetic. A matrix is a flat array, row by row.

const LOG_2PI = Math.log(2 * Math.PI);

// The radius, in standard deviations, that holds this share of a Gaussian in two dimensions.
export const radiusHolding = (share) => Math.sqrt(-2 * Math.log(1 - share));

export function normalDensity(x, mean, variance) {
  return Math.exp(-((x - mean) ** 2) / (2 * variance)) / Math.sqrt(2 * Math.PI * variance);
}

// The log density over the `seen` columns of a row, as a function of (rows, where the row starts).
export function logDensityOver(mean, covariance, seen) {
  const size = seen.length;
  const root = new Float64Array(size * size);
  let constant = (-size * LOG_2PI) / 2;
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = covariance[seen[i] * mean.length + seen[j]];
      for (let m = 0; m < j; m++) rest -= root[i * size + m] * root[j * size + m];
      root[i * size + j] = i === j ? Math.sqrt(Math.max(rest, 1e-300)) : rest / root[j * size + j];
    }
    constant -= Math.log(root[i * size + i]);
  }
  const whitened = new Float64Array(size);
  return (rows, start = 0) => {
    let distance = 0;
    for (let i = 0; i < size; i++) {
      let rest = rows[start + seen[i]] - mean[seen[i]];
      for (let j = 0; j < i; j++) rest -= root[i * size + j] * whitened[j];
      whitened[i] = rest / root[i * size + i];
      distance += whitened[i] * whitened[i];
    }
    return constant - distance / 2;
  };
}

// Turn log terms into shares that sum to one, in place. Gives the log of their total.
export function normalise(terms) {
  let peak = -Infinity;
  let total = 0;
  for (let k = 0; k < terms.length; k++) peak = Math.max(peak, terms[k]);
  for (let k = 0; k < terms.length; k++) total += terms[k] = Math.exp(terms[k] - peak);
  for (let k = 0; k < terms.length; k++) terms[k] /= total;
  return peak + Math.log(total);
}

// Bayes' rule for one observation.
export function posteriorOf(priors, logLikelihoods) {
  const posteriors = priors.map((prior, k) => Math.log(prior) + logLikelihoods[k]);
  const evidence = Math.exp(normalise(posteriors));
  return { priors, likelihoods: logLikelihoods.map(Math.exp), posteriors, evidence };
}
