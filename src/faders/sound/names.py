"""The names of curves and columns, apart from their formulas so that they import at once."""

UNITS = {
    "loudness": "dB(A)",
    "centroid": "Hz",
    "spread": "Hz",
    "skewness": "",
    "kurtosis": "",
    "flatness": "",
    "slope": "1/Hz",
    "decrease": "",
    "rolloff": "Hz",
    "crest": "",
    "harmonic_energy": "mean square",
    "noise_energy": "mean square",
    "noisiness": "",
    "harmonic_to_noise": "",
    "inharmonicity": "",
    "harmonic_deviation": "",
    "odd_even_ratio": "",
}
DESCRIPTORS = tuple(UNITS)
# Loudness is a control of every model, so the methods of selection choose among the rest.
CANDIDATES = DESCRIPTORS[1:]
LEARNT = ("learnt_1", "learnt_2", "learnt_3")
MEASURABLE = (*DESCRIPTORS, "f0", *LEARNT)
# The columns of an Isomap's coordinates. The thesis chooses one control for each.
AXES = ["axis_1", "axis_2", "axis_3"]


def label(name: str) -> str:
    """A control's name with its unit, for an axis."""
    words = name.replace("_", " ")
    return f"{words} ({UNITS[name]})" if UNITS.get(name) else words
