"""The peer for scores: all of music21's feature extractors, then logistic regression."""

import warnings

import numpy as np


def music21_features(path) -> list[float]:
    from music21 import converter, features

    extractors = [*features.jSymbolic.featureExtractors, *features.native.featureExtractors]
    data_set = features.DataSet(classLabel="style", featureExtractors=extractors)
    # Left to itself it works in child processes, whose time this one would not count.
    data_set.runParallel = False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        data_set.addData(converter.parse(path, forceSource=True))
        data_set.process()
    return data_set.getFeaturesAsList(includeClassLabel=False, includeId=False)


def cross_validated(table: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    learner = LogisticRegression(class_weight="balanced", max_iter=1000)
    return cross_val_predict(
        make_pipeline(StandardScaler(), learner),
        np.nan_to_num(table.astype(float), posinf=0, neginf=0),
        truth,
        cv=PredefinedSplit(folds),
        method="predict_proba",
    )
