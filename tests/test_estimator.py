import numpy as np
import pytest
from made_up_chorales import write_corpus
from sklearn.model_selection import GridSearchCV, cross_val_score

import stilema
from stilema.estimator import StyleClassifier
from stilema.playing.simulation import write_simulated_takes


def cases(folder):
    files = sorted(folder.glob("*/*"))
    return files, [path.parent.name for path in files]


def test_it_gives_the_answers_of_train_whatever_the_labels_are(tmp_path):
    files, styles = cases(write_corpus(tmp_path, ("plain", "walking"), pieces=4))
    # As text, 10 comes before 9.
    numbers = [{"plain": 10, "walking": 9}[style] for style in styles]
    fitted = StyleClassifier().fit(files, numbers)
    expected = [one.probabilities for one in stilema.classify(stilema.train(tmp_path), *files)]
    assert fitted.classes_.tolist() == [9, 10]
    assert np.allclose(fitted.predict_proba(files), [[p["walking"], p["plain"]] for p in expected])
    assert fitted.predict(files).tolist() == numbers


def test_it_works_in_scikit_learns_cross_validation(tmp_path):
    files, styles = cases(write_simulated_takes(tmp_path, manners=("high", "low"), takes=6))
    takes = [stilema.read(file)[0] for file in files]
    search = GridSearchCV(StyleClassifier(), {"method": ["bayes", "linear"]}, cv=2)
    assert search.fit(takes, styles).best_score_ == 1
    assert cross_val_score(StyleClassifier(method="bayes"), files, styles, cv=2).min() == 1


def test_scores_and_performances_do_not_mix(tmp_path):
    write_corpus(tmp_path, ("plain",), pieces=1)
    write_simulated_takes(tmp_path, manners=("low",), takes=1)
    with pytest.raises(stilema.InputError, match="not of one kind"):
        StyleClassifier().fit(*cases(tmp_path))
