"""The models of Masses found among other works, findings by chance, and the time that it takes."""

import csv
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import stilema
from benchmarks.figures import Figure, command_cost, cpu_seconds
from stilema.material.sources import FIRM_CHANCE, SourceIndex

# Masses outside the manifest, which had no part in choosing any constant, and the words in the
# names of their sources. They are model-labelled from the titles.
MASSES_ON_SONGS = {
    "Duf1004": "Lhomme_arme",
    "Jos0603": "Lhomme_arme",
    "Tin1001": "Lhomme_arme",
    "Ort1002": "Jay_pris_amours",
    "Pip1004": "Fors_seul",
    "Gsc1001": "Mijn_hert",
}
# These have at most a chant in common with the motets of their name.
MASSES_ON_CHANTS = {"Jos0403": "Pange_lingua", "Rue1017": "Inviolata", "Rue1025": "Puer_natus"}
LATER_COLLECTIONS = ("baroque", "keyboard", "polish-classical", "songs", "piano", "hymns")


def rows_of(manifest):
    with manifest.open() as table:
        return list(csv.DictReader(table))


def read(path):
    return stilema.read(path)[0]


def first_sources(name, found):
    """`found` has, for each piece, whether each of its lenders is right, and that one."""
    firsts = [each[0] for each in found if each]
    firm = [is_right for is_right, lender in firsts if lender.chance <= FIRM_CHANCE]
    name = f"{name} ({len(found)} pieces)"
    yield Figure(f"{name}: first source right", 100 * sum(r for r, _ in firsts) / len(found), "%")
    yield Figure("  with a firm source", 100 * len(firm) / len(found), "%")
    yield Figure("  with a firm source that is right", 100 * sum(firm) / len(found), "%")


def by_chance(name, found, sources):
    lenders = [lender for each in found for lender in each]
    yield Figure(f"{name}: pairs with a finding", 100 * len(lenders) / len(found) / sources, "%")
    yield Figure("  works with any", 100 * np.mean([bool(each) for each in found]), "%")
    firm = [any(lender.chance <= FIRM_CHANCE for lender in each) for each in found]
    yield Figure("  works with a firm one", 100 * np.mean(firm), "%")


def small_corpora(masses, works, sources, scores, rng):
    """A scholar's folder: the model alone, or with the rest of its Mass and of some others."""
    materials = np.array([mass["material"] for mass in masses])
    alone, in_folder, strangers, one = [], [], [], []
    for row in range(0, len(works), 2):
        work, is_kin = works[row], materials == materials[row]
        model = next(
            s for s, each in zip(scores, sources, strict=True) if each["material"] == materials[row]
        )
        others = [works[n] for n in rng.choice(np.flatnonzero(~is_kin), 20, replace=False)]
        kin = [works[n] for n in np.flatnonzero(is_kin) if n != row]
        lenders = SourceIndex([model, *others, *kin]).lenders(work)
        in_folder.append(any(lender.piece == 0 for lender in lenders))
        strangers.append([lender for lender in lenders if 0 < lender.piece <= len(others)])
        alone.append(bool(SourceIndex([model]).lenders(work)))
        one.append(SourceIndex(others[:1]).lenders(work))
    yield Figure("the model as the only candidate: found", 100 * np.mean(alone), "%")
    yield from by_chance("another Mass as the only candidate", one, 1)
    yield Figure(
        "the model in a folder of Masses, its own too: found", 100 * np.mean(in_folder), "%"
    )
    yield from by_chance("the other Masses there", strangers, 20)


def run(data: Path):
    rows = rows_of(data / "borrowings.csv")
    masses, sources = ([row for row in rows if row["style"] == s] for s in ("mass", "source"))
    works, scores = ([read(data / row["path"]) for row in each] for each in (masses, sources))
    with TemporaryDirectory() as folder:
        manifest = Path(folder, "sources.csv")
        manifest.write_text("path,style\n" + "".join(f'"{data / s["path"]}",a\n' for s in sources))
        cost = command_cost("borrowings", manifest, *(data / m["path"] for m in masses), "--json")
    yield Figure(f"the command, {len(masses)} against {len(sources)}", cost.cpu_seconds, "s")

    index = SourceIndex(scores)
    found = [
        [
            (sources[each.piece]["material"] == mass["material"], each)
            for each in index.lenders(work)
        ]
        for mass, work in zip(masses, works, strict=True)
    ]
    yield from first_sources("the manifest", found)
    for name, others in ("songs", MASSES_ON_SONGS), ("chants", MASSES_ON_CHANTS):
        unseen = [
            [(words in sources[each.piece]["path"], each) for each in index.lenders(read(path))]
            for mass, words in others.items()
            for path in sorted(data.glob(f"re*/*/{mass}*-Missa_*"))
        ]
        yield from first_sources(f"other Masses, on {name}", unseen)
    wrong = [[lender for is_right, lender in each if not is_right] for each in found]
    yield from by_chance("the Masses and other works of their time", wrong, len(scores))

    rng = np.random.default_rng(0)
    yield from small_corpora(masses, works, sources, scores, rng)
    later = [
        row for row in rows_of(data / "background.csv") if row["collection"] in LATER_COLLECTIONS
    ]
    later = [read(data / row["path"]) for row in rng.choice(later, 60, replace=False)]
    yield from by_chance("later works", [index.lenders(work) for work in later], len(scores))
    alone = [SourceIndex([scores[8 * n]]).lenders(work) for n, work in enumerate(later)]
    yield from by_chance("later works, against one source", alone, 1)

    chorales = [row for row in rows_of(data / "chorales.csv") if row["style"].lower() == "bach"]
    tunes, settings = [row["group"] for row in chorales], [read(data / r["path"]) for r in chorales]
    index = SourceIndex(settings)
    found = [
        [(tunes[each.piece] == tune, each) for each in index.lenders(settings[n], without=[n])]
        for n, tune in enumerate(tunes)
        if tunes.count(tune) > 1
    ]
    yield from first_sources("Bach's settings of one tune", found)

    # Copies with their notes dealt out differently stand in for further works.
    many = [
        replace(score, pitch=np.roll(score.pitch, n), spelling=np.roll(score.spelling, n))
        for n in range(10)
        for score in scores
    ]
    for corpus in (scores, many):
        indexes = []
        seconds = cpu_seconds(lambda: indexes.append(SourceIndex(corpus)))  # noqa: B023
        yield Figure(f"indexing {len(corpus):,} sources", seconds, "s")
        seconds = cpu_seconds(lambda: list(map(indexes[0].lenders, works[::4])))  # noqa: B023
        yield Figure("  then each movement", 1000 * seconds / len(works[::4]), "ms")
