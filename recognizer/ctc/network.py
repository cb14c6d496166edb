"""Our line reader's network. Only training imports this: reading runs its ONNX export."""

import io

import torch
from torch import nn

from recognizer.ctc.preprocessing import HEIGHT

FEATURES = 176  # for each column
_PICTURE_LAYERS = (  # channels, kernel and stride
    (24, 5, (2, 2)),
    (56, 3, (2, 2)),
    (56, 3, (1, 1)),
    (88, 3, (2, 1)),
    (88, 3, (1, 1)),
)
_DILATIONS = (1, 2, 4, 8)  # each column sees about seven letters to either side


class _Layer(nn.Module):
    """Convolution, batch normalisation and ReLU, added to the input where the shape allows."""

    def __init__(self, convolution: nn.Conv2d, residual: bool = False) -> None:
        super().__init__()
        self.convolution, self.norm, self.residual = convolution, nn.BatchNorm2d(convolution.out_channels), residual

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        found = self.norm(self.convolution(maps)).relu_()
        return maps + found if self.residual else found


class LineNetwork(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        layers, depth, rows = [], 1, HEIGHT
        for channels, kernel, stride in _PICTURE_LAYERS:
            convolution = nn.Conv2d(depth, channels, kernel, stride, kernel // 2, bias=False)
            layers.append(_Layer(convolution, residual=channels == depth))
            depth, rows = channels, rows // stride[0]
        layers.append(_Layer(nn.Conv2d(depth, FEATURES, (rows, 1), bias=False)))
        for step in _DILATIONS:
            convolution = nn.Conv2d(FEATURES, FEATURES, (1, 3), padding=(0, step), dilation=(1, step), bias=False)
            layers.append(_Layer(convolution, residual=True))
        self.layers = nn.Sequential(*layers)
        self.head = nn.Linear(FEATURES, classes)

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        """Crops (N, 1, HEIGHT, W) to the logits of each column (N, W / STRIDE, classes)."""
        return self.head(self.layers(crops).flatten(1, 2).transpose(1, 2))


def to_onnx(network: LineNetwork) -> bytes:
    """The export gives probabilities, as PP-OCR's readers do."""
    content = io.BytesIO()
    torch.onnx.export(
        nn.Sequential(network, nn.Softmax(dim=2)).eval(),
        (torch.zeros(1, 1, HEIGHT, 64),),
        content,
        input_names=["crops"],
        output_names=["probabilities"],
        dynamic_axes={"crops": {0: "count", 3: "width"}, "probabilities": {0: "count", 1: "columns"}},
        dynamo=False,
    )
    return content.getvalue()
