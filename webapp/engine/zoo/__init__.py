"""The presets, model files, and the download of the pretrained models."""
