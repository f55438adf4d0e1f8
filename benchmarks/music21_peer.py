"""The peer for scores: all of music21's feature extractors, then logistic regression."""

import warnings

import numpy as np


def music21_features(path) -> list[float]:
    from music21 import converter, features

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        vectors = features.allFeaturesAsList(converter.parse(path, forceSource=True))
    return [float(value) for vector in vectors for value in vector]


def cross_validated(table: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    learner = LogisticRegression(class_weight="balanced", max_iter=1000)
    return cross_val_predict(
        make_pipeline(StandardScaler(), learner),
        np.nan_to_num(table),
        truth,
        cv=PredefinedSplit(folds),
        method="predict_proba",
    )
