import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from stilema.learn.gaussian import LinearDiscriminant, NormalizedDistance

TWO_EACH = np.eye(2)[[0, 0, 1, 1]]


def test_the_least_normalized_distance_has_no_variance_term():
    model = NormalizedDistance.fit(np.array([[-1.0], [1], [-3], [7]]), TWO_EACH)
    # Gaussian naive Bayes would choose the narrow style here.
    assert np.allclose(model.distances(np.array([[1.0]])), [[1, 0.2]])


def test_a_feature_that_never_varies_is_ignored():
    model = NormalizedDistance.fit(np.array([[-1.0, 0], [1, 0], [3, 0], [5, 0]]), TWO_EACH)
    assert np.allclose(model.distances(np.array([[0.0, 50]])), [[0, 4]])


def test_rubine_s_classifier_is_discriminant_analysis_with_equal_priors():
    rng = np.random.default_rng(0)
    style = np.arange(3).repeat(40)
    features = (rng.normal(size=(120, 4)) + np.eye(4)[style]) @ rng.normal(size=(4, 4))
    expected = LinearDiscriminantAnalysis(priors=[1 / 3] * 3).fit(features, style).predict(features)
    scores = LinearDiscriminant.fit(features, np.eye(3)[style]).scores(features)
    assert scores.argmax(axis=1).tolist() == expected.tolist()
