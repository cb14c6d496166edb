"""Datasets, trainings, model versions and studies."""
