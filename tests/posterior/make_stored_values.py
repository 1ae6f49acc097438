"""Write stored_values.json by the mpmath route alone: python tests/posterior/make_stored_values.py"""

import json
from pathlib import Path

from oddsbox.reference import Independent, Risk

# A regime, the table, and each group's family and shapes.
CASES = [
    ("mammography", (54, 68, 14, 51), ("kumaraswamy", 1.1, 1.1), ("kumaraswamy", 1.1, 1.1)),
    ("small", (2, 0, 1, 4), ("beta", 0.5, 0.5), ("kumaraswamy", 2.5, 0.4)),
    ("no data", (0, 0, 0, 0), ("kumaraswamy", 0.3, 4), ("beta", 3, 2.5)),
    ("tiny shapes", (0, 6, 3, 0), ("kumaraswamy", 0.002, 0.05), ("beta", 0.3, 0.004)),
    ("strong priors", (12, 30, 4, 41), ("kumaraswamy", 300, 900), ("kumaraswamy", 0.02, 700)),
    ("rare events", (1, 197_389, 4893, 63_774_327), ("beta", 0.5, 0.5), ("kumaraswamy", 0.5, 2)),
    ("nearly certain", (1e9, 3, 8e8, 6), ("beta", 1, 1), ("kumaraswamy", 2, 0.7)),
    ("huge", (2_574_882, 464_164, 4.9e11, 9.2e11), ("beta", 1, 1), ("kumaraswamy", 1.5, 3)),
    ("wide against narrow", (16_890_032, 737_044_755, 0, 38_589_094), ("beta", 1, 1), ("beta", 1.2e-6, 1)),
]
LOWER_TAILS, UPPER_TAILS = (1e-100, 1e-12, 0.025, 0.5), (0.1, 1e-12, 1e-60)


def stored(name, table, first, second, measure):
    risks = Risk(*table[:2], *first[1:], first[0]), Risk(*table[2:], *second[1:], second[0])
    exact = Independent(*risks, measure, digits=14)
    case = {"name": name, "table": table, "first": first, "second": second, "measure": measure}
    case |= {"mean": str(float(exact.mean())), "variance": str(float(exact.variance()))}
    if measure in ("or", "rr"):
        return case | {"moments": [[r, str(float(exact.moment(r)))] for r in (-1.5, 0.3, 4)]}
    mirrored = Independent(*risks[::-1], measure, digits=14)
    points = [float(exact.quantile(p)) for p in LOWER_TAILS] + [
        -float(mirrored.quantile(p)) for p in UPPER_TAILS
    ]
    # Some quantiles lie nearer 0 or ±1 than any double does.
    points = [x for x in points if abs(x) > 1e-300 and (measure != "rd" or abs(x) < 1 - 1e-9)]
    return case | {
        "points": [[x, *(float(f(x)) for f in (exact.cdf, exact.survival, exact.density))] for x in points]
    }


if __name__ == "__main__":
    cases = [stored(*case, measure) for case in CASES for measure in ("or", "log_or", "rr", "log_rr", "rd")]
    text = "[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n"
    Path(__file__).with_name("stored_values.json").write_text(text, encoding="utf-8")
