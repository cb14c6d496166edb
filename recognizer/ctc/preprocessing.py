"""What our line network sees: a grey crop with a mean of zero and about unit deviation."""

import cv2
import numpy as np

HEIGHT = 32  # pixels; the shipped network takes no other
STRIDE = 4  # pixels for each column of the network's output
_FLOOR = 3.0  # grey levels added to the deviation, so that an empty crop stays flat


def standardise(crop: np.ndarray) -> np.ndarray:
    """A crop (HEIGHT, W) or (HEIGHT, W, 3) along its axis of most contrast, with the rarer extreme positive."""
    values = crop.reshape(crop.shape[0] * crop.shape[1], -1).astype(np.float32)
    values -= np.array(cv2.mean(crop)[: values.shape[1]], np.float32)
    axis = cv2.eigen(values.T @ values)[2][0]
    grey = values @ axis / np.float32(np.sqrt(values.shape[1]))
    scale = 1 / (np.sqrt(grey @ grey / len(grey)) + _FLOOR)
    standard: np.ndarray = grey.reshape(crop.shape[:2]) * (scale if (grey * grey) @ grey >= 0 else -scale)
    return standard
