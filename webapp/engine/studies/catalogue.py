"""The studies that there are. The command line loads this before NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Listing:
    title: str
    kind: str  # of dataset
    about: str


STUDIES = {
    "verifier": Listing(
        "Verifying text",
        "regions",
        "After Chen and Odobez: its four features and ours by the SVM and the MLP, and unequal classes.",
    ),
    "glyphs": Listing(
        "Classifying characters",
        "characters",
        "After Dervisevic: features by classifiers on capitals, then on all characters, and the learning curve.",
    ),
    "rotation": Listing(
        "Rotated letters",
        "characters",
        "After Freedman: one SVM for each letter at eight angles, then noise, unseen angles and unseen fonts.",
    ),
}
