"""What can be chosen for a training, and whether a set is fit for one. The command line loads this before NumPy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

DATASET_KINDS = {"verifier": "regions", "glyphs": "characters", "reader": "lines"}
# The first of each is the default.
FEATURES = {
    "verifier": {
        "directions": "Edge directions",
        "constant-variance": "Constant variance",
        "derivatives": "Derivatives",
        "dct": "DCT",
        "distance-map": "Distance map",
    },
    "glyphs": {
        "directions": "Edge directions",
        "pixels": "Pixels",
        "tensor": "Structure tensor",
        "hessian": "Hessian",
        "edges": "Edges",
        "ten": "Ten features",
        "eight": "Eight features",
        "invariant": "Ring harmonics",
    },
    "reader": {"columns": "The network's columns"},
}
CLASSIFIERS = {
    "verifier": {"svm": "SVM", "mlp": "MLP"},
    "glyphs": {
        "svm": "SVM (RBF)",
        "linear-svm": "SVM (linear)",
        "mlp": "MLP",
        "bayes": "Naive Bayes",
        "complement-bayes": "Complement naive Bayes",
        "tree": "Pruned tree",
        "lone-svms": "SVMs against non-letters",
        "rival-svms": "SVMs against all else",
    },
    "reader": {"mlp": "MLP"},
}
MEASURES = {
    "character_error": "Character error",
    "lines_right": "Lines right",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "f2": "F2",
    "kappa": "κ",
    "auc": "Area under the ROC",
}
WINDOWS = 38_000  # the size of the paper's training set
MOST_WINDOWS = 1_000_000  # their features must fit in memory
MOST_CLASSES = 500  # characters; an SVM has a machine for each pair
MOST_SEED = 2**31 - 1  # the largest that every library takes
_FEWEST = {"verifier": 10, "glyphs": 20, "reader": 10}  # to train on; for a verifier, of each class


@dataclass(frozen=True)
class Settings:
    """`models` is the preset whose network a reader adapts. `windows` is the most that a verifier trains on."""

    kind: str
    features: tuple[str, ...] = ()
    classifier: str = ""
    models: str = ""
    windows: int = WINDOWS
    seed: int = 0

    # The rest are what a study's cell may differ in.
    ratio: float = 1  # windows of text to each other one
    alphabet: str = ""  # the only characters to learn
    most_of_each: int = 0  # samples of a character, the first ones; rendered samples have one for each font
    turned: bool = False  # each glyph is learnt at eight angles

    def __post_init__(self) -> None:
        """Fills in the defaults. Raises ValueError."""
        offered, classifiers = FEATURES[self.kind], CLASSIFIERS[self.kind]
        object.__setattr__(self, "features", tuple(dict.fromkeys(self.features)) or (next(iter(offered)),))
        object.__setattr__(self, "classifier", self.classifier or next(iter(classifiers)))
        if not offered.keys() >= set(self.features) or (len(self.features) > 1 and self.kind != "glyphs"):
            raise ValueError(f"The feature must be one of: {', '.join(offered)}.")
        if not 0 < float(self.ratio) < 100 or int(self.most_of_each) < 0 or not isinstance(self.alphabet, str):
            raise ValueError("The ratio, the alphabet or the number of samples is not valid.")
        if self.classifier not in classifiers:
            raise ValueError(f"The classifier must be one of: {', '.join(classifiers)}.")

    def __str__(self) -> str:
        if self.kind == "reader":
            return f"The {self.models} network, adapted"
        features = " and ".join(FEATURES[self.kind][name] for name in self.features)
        limits = {
            f"text to other {ratio_name(self.ratio)}": self.ratio != 1,
            f"{len(self.alphabet)} characters": self.alphabet,
            f"{self.most_of_each} of each": self.most_of_each,
            "at eight angles": self.turned,
        }
        return " · ".join([CLASSIFIERS[self.kind][self.classifier], features, *filter(limits.get, limits)])


def ratio_name(ratio: float) -> str:
    return f"{ratio:g}:1" if ratio >= 1 else f"1:{1 / ratio:.3g}"


def objection(kind: str, labels: Sequence[str]) -> str:
    """Why a model of this kind cannot be trained on samples with these labels, if it cannot."""
    counts, fewest = Counter(labels), _FEWEST[kind]
    if kind != "reader" and len(counts) == 1:
        fault = f"Every sample is “{labels[0]}”, and a classifier needs two classes to tell apart."
        if kind == "verifier":
            fault += " Rejected lines, and pictures with all their text labelled, give the other."
        return fault
    if kind == "verifier" and counts and (rarest := min(counts, key=counts.__getitem__)) and counts[rarest] < fewest:
        return (
            f"Too little data: training needs {fewest} regions of each class, and has {counts[rarest]} of “{rarest}”."
        )
    if len(labels) < fewest:
        return f"Too little data: training needs {fewest} {DATASET_KINDS[kind]}, and has {len(labels)}."
    characters = len(set("".join(counts))) if kind != "verifier" else 0
    if characters > MOST_CLASSES * (10 if kind == "reader" else 1):
        return f"The samples hold {characters:,} different characters, which is more than this model can learn."
    return ""
