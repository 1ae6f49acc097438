"""The works that a report may cite, under the author and year by which its text names them."""

WORKS = {
    "Altman 1998": "Altman DG. Confidence intervals for the number needed to treat. BMJ 1998;317:1309–1312.",
    "Berger 1994": "Berger JO. An overview of robust Bayesian analysis. Test 1994;3:5–124.",
    "Berger and Berliner 1986": (
        "Berger J, Berliner LM. Robust Bayes and empirical Bayes analysis with ε-contaminated priors. "
        "Ann Stat 1986;14:461–486."
    ),
    "DeRobertis and Hartigan 1981": (
        "DeRobertis L, Hartigan JA. Bayesian inference using intervals of measures. Ann Stat 1981;9:235–244."
    ),
    "DerSimonian and Laird 1986": (
        "DerSimonian R, Laird N. Meta-analysis in clinical trials. Control Clin Trials 1986;7:177–188."
    ),
    "Ibrahim and Chen 2000": (
        "Ibrahim JG, Chen MH. Power prior distributions for regression models. Stat Sci 2000;15:46–60."
    ),
    "Mantel and Haenszel 1959": (
        "Mantel N, Haenszel W. Statistical aspects of the analysis of data from retrospective studies of "
        "disease. J Natl Cancer Inst 1959;22:719–748."
    ),
    "Robins et al. 1986": (
        "Robins J, Breslow N, Greenland S. Estimators of the Mantel-Haenszel variance consistent in both "
        "sparse data and large-strata limiting models. Biometrics 1986;42:311–323."
    ),
    "Schmidli et al. 2014": (
        "Schmidli H, Gsteiger S, Roychoudhury S, O'Hagan A, Spiegelhalter D, Neuenschwander B. Robust "
        "meta-analytic-predictive priors in clinical trials with historical control information. "
        "Biometrics 2014;70:1023–1032."
    ),
    "Stijnen et al. 2010": (
        "Stijnen T, Hamza TH, Özdemir P. Random effects meta-analysis of event outcome in the framework of "
        "the generalized linear mixed model with applications in sparse data. Stat Med 2010;29:3046–3067."
    ),
    "Walley 1996": (
        "Walley P. Inferences from multinomial data: learning about a bag of marbles. "
        "J R Stat Soc B 1996;58:3–57."
    ),
    "Zampieri et al. 2021": (
        "Zampieri FG, Casey JD, Shankar-Hari M, Harrell FE Jr, Harhay MO. Using Bayesian methods to augment "
        "the interpretation of critical care trials. Am J Respir Crit Care Med 2021;203:543–552."
    ),
}


def cited(text: str) -> list[str]:
    """The works that the text names, in alphabetical order."""
    return [WORKS[name] for name in sorted(WORKS, key=str.lower) if name in text]
