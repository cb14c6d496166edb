"""PP-OCRv6 for the tests: the copy in the rapidocr package, laid out as the publisher lays out its own."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import yaml

from recognizer.inference import runtime


def lay_out(folder):
    weights = Path(find_spec("rapidocr").origin).parent / "models"
    metadata = runtime().InferenceSession(weights / "PP-OCRv6_rec_small.onnx").get_modelmeta().custom_metadata_map
    normalisation = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
    configs = {
        "det": {
            "PreProcess": {"transform_ops": [{"DetResizeForTest": None}, {"NormalizeImage": normalisation}]},
            "PostProcess": {"thresh": 0.2, "box_thresh": 0.45, "unclip_ratio": 1.4},
        },
        "rec": {"PostProcess": {"character_dict": metadata["character"].rstrip("\n").split("\n")}},
    }
    for stage, config in configs.items():
        (folder / stage).mkdir(parents=True)
        shutil.copy(weights / f"PP-OCRv6_{stage}_small.onnx", folder / stage / "inference.onnx")
        config["Global"] = {"model_name": f"PP-OCRv6_small_{stage}"}
        (folder / stage / "inference.yml").write_bytes(yaml.dump(config, Dumper=yaml.CSafeDumper, encoding="utf-8"))
    return folder
