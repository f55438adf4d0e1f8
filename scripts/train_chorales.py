"""Train the two built-in score models: ``python -m scripts.train_chorales DATA``."""

import sys
from dataclasses import replace
from pathlib import Path

import stilema
from stilema.models.model import BUILT_IN_FOLDER, EXTENSION

BACH = "Bach, edited by Craig Stuart Sapp (CC BY-NC-SA 4.0)"
PRAETORIUS = "Praetorius, by DDMAL, McGill University (GPL-3.0)"
OTHERS = (
    "Goudimel, by Mark Gotham (CC0); Gomółka, by the Fryderyk Chopin Institute (CC BY 4.0); "
    "and Apel, by MusiCAU, Kiel University (CC BY-SA 4.0)"
)


def save(model: stilema.Model, name: str, credit: str) -> None:
    replace(model, credit=f"{credit} {model.credit}".strip()).save(
        BUILT_IN_FOLDER / f"{name}{EXTENSION}"
    )


if __name__ == "__main__":
    data = Path(sys.argv[1])
    save(
        stilema.train(data / "chorales.csv"),
        "chorales",
        f"Trained on encodings of {BACH}; {PRAETORIUS}; {OTHERS}.",
    )
    as_in_the_paper = stilema.load_corpus(
        data / "bach-praetorius.csv", metre="triple", mode="major"
    )
    save(
        stilema.train(as_in_the_paper, method="harmonet"),
        "bach-praetorius",
        f"Trained on major pieces in triple time: encodings of {BACH}; and {PRAETORIUS}.",
    )
