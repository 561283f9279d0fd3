"""The methods of a paper, which state only what was done for this fit, and their references."""

from collections.abc import Sequence

from gmm_core.groups.cutoffs import RESAMPLES
from gmm_core.preparation.reduction import WIDE
from gmm_core.project.result import FitResult
from gmm_core.wording import counted, listed
from gmm_ui.export.group_prose import quoted_columns
from gmm_ui.export.prose import goodness
from gmm_ui.export.version import product

_CRITERIA = {
    "bic": "Bayesian information criterion (BIC; Schwarz, 1978)",
    "icl": "integrated completed likelihood criterion (ICL; Biernacki, Celeux and Govaert, 2000)",
    "aic": "Akaike information criterion (AIC; Akaike, 1974)",
}
_WORKS = {
    "Akaike, 1974": "Akaike, H. (1974). A new look at the statistical model identification. IEEE "
    "Transactions on Automatic Control, 19(6), 716–723.",
    "Govaert, 2000": "Biernacki, C., Celeux, G. and Govaert, G. (2000). Assessing a mixture model "
    "for clustering with the integrated completed likelihood. IEEE Transactions on Pattern "
    "Analysis and Machine Intelligence, 22(7), 719–725.",
    "Hagenaars, 2004": "Bolck, A., Croon, M. and Hagenaars, J. (2004). Estimating latent structure "
    "models with categorical variables: one-step versus three-step estimators. Political "
    "Analysis, 12(1), 3–27.",
    "Govaert, 1995": "Celeux, G. and Govaert, G. (1995). Gaussian parsimonious clustering models. "
    "Pattern Recognition, 28, 781–793.",
    "Rubin, 1977": "Dempster, A. P., Laird, N. M. and Rubin, D. B. (1977). Maximum likelihood from "
    "incomplete data via the EM algorithm. Journal of the Royal Statistical Society B, 39, 1–38.",
    "Hennig, 2010": "Hennig, C. (2010). Methods for merging Gaussian mixture components. Advances "
    "in Data Analysis and Classification, 4(1), 3–34.",
    "Lindsay, 2005": "Ray, S. and Lindsay, B. G. (2005). The topography of multivariate normal "
    "mixtures. Annals of Statistics, 33, 2042–2065.",
    "Schwarz, 1978": "Schwarz, G. (1978). Estimating the dimension of a model. Annals of "
    "Statistics, 6(2), 461–464.",
}


def paragraphs(result: FitResult) -> list[str]:
    dataset = result.dataset
    columns = quoted_columns(dataset)
    data = [
        f"{counted(dataset.rows_used, 'row')} of {counted(len(columns), 'variable')} "
        f"({listed(columns, most=WIDE)}) were analysed with {product()}.",
        *dataset.notes,
    ]
    density = [
        "The density was described by a Gaussian mixture, estimated by maximum likelihood with the "
        "EM algorithm (Dempster, Laird and Rubin, 1977) from many seeded starts. Covariance "
        "constraints (Celeux and Govaert, 1995) applied to the standardised variables, and "
        "variances were bounded below according to each variable's rounding.",
        _choice(result),
        *_passed_over(result),
        goodness(result),
        *result.cautions,
    ]
    return [" ".join(sentences) for sentences in (data, _groups(result), density)]


def references(texts: Sequence[str]) -> list[str]:
    """Of the works that these cite."""
    return [full for cited, full in _WORKS.items() if any(cited in text for text in texts)]


def _groups(result: FitResult) -> list[str]:
    dataset, groups = result.dataset, result.groups
    model, supported = groups.model, groups.model.hierarchy.n_groups
    sentences = [
        "To find groups, Gaussian components were fitted beside a uniform background, with their "
        "covariances shrunk towards a common shape, and their number chosen by a lower bound on "
        "the evidence. Components were merged (compare Hennig, 2010) where they shared many rows, "
        "where the density did not fall on the ridge between them (Ray and Lindsay, 2005), or "
        "where one skewed population fitted their rows as well. "
        f"This gave {counted(supported, 'group')} from "
        f"{counted(model.mixture.n_components, 'component')}."
    ]
    if dataset.search_data.with_flags.ratings and len(dataset.features.columns) > 1:
        sentences.append(
            "Groups that differ mainly in ratings or zeros had to have fewer rows between them "
            "than one population has under an ordinal probit model."
        )
    if groups.n_groups != supported:
        sentences.append(f"The analyst chose {counted(groups.n_groups, 'group')} instead.")
    if groups.n_groups > 1 and len(dataset.features.columns) == 1:
        sentences.append(
            "A cut-off is where two groups are equally likely. Intervals are from "
            f"{RESAMPLES} bootstrap resamples, with the number of components held fixed."
        )
    if groups.n_groups > 1 and dataset.outcomes:
        sentences.append(
            "Outcomes took no part in the fit. They were compared by Wald tests with the BCH "
            "correction for misclassification (Bolck, Croon and Hagenaars, 2004), which takes the "
            "mixture as known."
        )
    return sentences


def _choice(result: FitResult) -> str:
    candidates, criterion = result.ranking.candidates, result.criterion
    if len(candidates) == 1 and result.is_best:
        return f"The model was specified by the analyst, and has {result.model}."
    counts = [candidate.n_components for candidate in candidates]
    families = len({candidate.family for candidate in candidates})
    sizes = counted(max(counts), "component")
    if min(counts) < max(counts):
        sizes = f"{min(counts)} to {sizes}"
    compared = (
        f"The {_CRITERIA[criterion]} was compared across {counted(len(candidates), 'model')} with "
        f"{sizes}, in {families} covariance famil{'y' if families == 1 else 'ies'}"
    )
    if result.is_best:
        return f"{compared}, and selected {result.model}."
    leader = result.ranking.best(criterion)
    return (
        f"{compared}. It favoured {counted(leader.n_components, 'component')} "
        f"({leader.family.code}); the model reported was chosen by the analyst, and has "
        f"{result.model}."
    )


def _passed_over(result: FitResult) -> list[str]:
    criterion = result.criterion
    bar = result.ranking.best(criterion).value(criterion)
    if not (
        count := sum(c.degenerate and c.value(criterion) < bar for c in result.ranking.candidates)
    ):
        return []
    return [
        f"This leaves out {counted(count, 'degenerate fit')} with a lower {criterion.upper()}, in "
        "which a component rested on one repeated value or on too few rows."
    ]
