"""Figures from the papers, to set beside ours."""

from itertools import permutations

from sentiport.formats.public_data import DOCUMENT_DOMAINS

DOCUMENT_PAIRS = tuple(map(":".join, permutations(DOCUMENT_DOMAINS, 2)))
DOCUMENT_GROUPS = {
    "Amazon, 12 pairs": [pair for pair in DOCUMENT_PAIRS if "yelp" not in pair],
    "Yelp, 8 pairs": [pair for pair in DOCUMENT_PAIRS if "yelp" in pair],
}
LANGUAGE_PAIRS = ("english:spanish", "english:french")
ASPECT_PAIRS = (
    "service:rest",
    "laptop:rest",
    "device:rest",
    "rest:service",
    "laptop:service",
    "device:service",
    "rest:laptop",
    "service:laptop",
    "rest:device",
    "service:device",
)

# DA2LM's ADS on those pairs under `all`, then the best mean ADS / AD, which is DA2LM + FMIM's.
BEST_ADS = (*"58.6 60.4 59.0 40.4 36.8 35.8 42.9 37.0 41.3 40.3".split(), "45.9 / 53.8")  # noqa: SIM905
# BERT-GAST's and BERT-DAAT's.
BEST_REVIEWS = {"Amazon, 12 pairs": "91.0", "Yelp, 8 pairs": "89.4"}

# Li et al. (2019), Table 3: each variant's AD and ADS on the pairs above.
SAL = {
    "source-only": {
        "ad_f1": (30.32, 33.99, 31.59, 15.63, 22.45, 16.79, 38.45, 24.69, 34.87, 27.73),
        "ads_f1": (19.74, 28.34, 27.25, 8.61, 16.07, 9.49, 23.40, 14.48, 25.79, 17.73),
    },
    "dmi": {
        "ad_f1": (45.68, 46.25, 46.56, 21.88, 28.67, 31.91, 42.27, 36.38, 36.90, 38.03),
        "ads_f1": (37.10, 36.49, 36.89, 16.85, 21.53, 22.14, 30.52, 27.48, 27.71, 31.21),
    },
    "ad-al": {
        "ad_f1": (48.28, 51.79, 46.39, 25.13, 28.18, 32.88, 40.52, 32.96, 41.61, 39.54),
        "ads_f1": (37.65, 38.63, 37.34, 18.61, 20.74, 24.89, 28.77, 25.16, 31.88, 32.28),
    },
    "ads-sal": {
        "ad_f1": (51.29, 55.50, 46.43, 37.11, 30.35, 32.51, 44.56, 33.87, 43.97, 40.40),
        "ads_f1": (41.03, 42.00, 38.35, 25.84, 23.73, 21.45, 33.34, 24.22, 34.50, 33.26),
    },
    "": {
        "ad_f1": (52.05, 56.12, 51.55, 39.02, 38.26, 36.11, 45.01, 35.99, 43.76, 41.21),
        "ads_f1": (41.03, 43.04, 41.01, 28.01, 27.20, 26.62, 34.13, 27.04, 35.44, 33.56),
    },
    "target-only": {
        "ad_f1": (81.84, 81.84, 81.84, 68.28, 68.28, 68.28, 75.95, 75.95, 70.37, 70.37),
        "ads_f1": (67.26, 67.26, 67.26, 41.12, 41.12, 41.12, 52.62, 52.62, 57.62, 57.62),
    },
}
