import csv
import hashlib
import io
from dataclasses import replace
from functools import cache

import pytest
from lxml import etree
from made_up_chorales import chorale, chorale_text, corpus, model

import stilema
from stilema.evidence import shown_name
from stilema.report import notation
from stilema.report.colours import style_colours

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = '=HYPERLINK("x"), Łódź'
LONG_NAME = "johann_sebastian_bach_and_the_pupils_of_his_leipzig_years"


@cache
def long_work():
    score = chorale("plain", "walking", seed=5, phrases=15)
    found = stilema.explain(replace(model(), styles=[FORMULA, LONG_NAME, "walking"]), score)
    return score, found, found.html()


def marked_rows(page):
    ids = page.eval_on_selector_all(".marked", "notes => notes.map(note => note.id)")
    return {int(name[1:].split("-")[0]) for name in ids}


def test_names_stay_text_and_functions_have_a_key(opened):
    hostile = replace(model(), styles=[MARKUP.upper(), "plain", "walking"])
    score = replace(chorale("deceptive", seed=99), title=MARKUP)
    page = opened(stilema.explain(hostile, score, method="harmonet", styles=hostile.styles[:2]))
    assert page.inner_text("h1") == MARKUP
    assert page.locator("img").count() == 0
    assert page.locator(".music g.note").count() == len(score)
    functions = {text.strip() for text in page.locator(".music g.harm").all_text_contents()}
    explained = page.locator("#glossary td:first-child").all_text_contents()
    assert {"Tp", "H(t)"} <= functions | {"H(t)"} <= set(explained)
    page.locator(".passage-number").first.click()
    assert "expects" in page.inner_text("#pinned")


@pytest.mark.parametrize("width", [1000, 420])
def test_a_card_leads_to_its_notes_and_plays_them(opened, width):
    score, found, html = long_work()
    page = opened(html, width)
    rule, passage = found.findings.rules[0], found.findings.passages[-1]
    in_passage = found.findings.picture.harmony.notes_in(passage.first, passage.last)
    for card, rows in (
        ("#rule-1 h3", rule.notes[rule.example]),
        ("#rule-1 a >> nth=0", rule.notes[0]),
        (f"#passage-{len(found.passages)} .remarks", in_passage),
    ):
        page.evaluate("tones = []")
        page.click(card)
        assert marked_rows(page) >= set(rows.tolist())
        page.wait_for_function("key => tones.includes(key)", arg=int(score.pitch[rows.min()]))
        panel = page.locator("#pinned").bounding_box()
        boxes = [note.bounding_box() for note in page.locator(".marked").all()]
        assert any(0 <= box["y"] < 800 and 0 <= box["x"] < width for box in boxes)
        top, bottom = panel["y"], panel["y"] + panel["height"]
        assert all(box["y"] + box["height"] <= top or box["y"] >= bottom for box in boxes)


def test_any_note_of_a_long_work_can_be_clicked(opened):
    score, found, html = long_work()
    page = opened(html)
    headings = page.locator("h2").all_text_contents()
    assert headings.index("Passages") < headings.index("The score")
    passage = found.findings.passages[0]
    inside = found.findings.picture.harmony.notes_in(passage.first, passage.last)[0]
    for row in (len(score) - 1, inside):
        page.evaluate("tones = []")
        page.locator(f"#n{row} .notehead").click(force=True)
        assert row in marked_rows(page)
        page.wait_for_function("key => tones.includes(key)", arg=int(score.pitch[row]))
    assert found.findings.where(passage) in page.inner_text("#pinned")
    page.keyboard.press("Escape")
    assert page.is_hidden("#pinned")


def test_a_work_too_long_to_engrave_still_plays_its_passages(opened, monkeypatch):
    monkeypatch.setattr(notation, "MOST_ENGRAVED_NOTES", 100)
    page = opened(long_work()[1])
    assert page.locator(".music").count() == 0
    for target in ("#passage-1 .notehead >> nth=0", "#rule-1 h3"):
        page.evaluate("tones = []")
        page.click(target, force=True)
        page.wait_for_function("tones.length > 0")


def test_each_rule_has_an_engraved_example_with_its_notes_in_colour(opened):
    _, found, html = long_work()
    cards = opened(html).locator(".rule").all()
    assert len(cards) == len(found.rules) > 0
    assert all(card.locator("figure g.note[color]").count() for card in cards)


def test_a_phone_shows_whole_names_and_music_of_a_readable_size(opened):
    for html in (long_work()[2], stilema.compare(corpus(pieces=20)).html()):
        page = opened(html, 420)
        assert page.evaluate("document.documentElement.scrollWidth") == 420
        heights = "all => all.map(each => each.getBoundingClientRect().height)"
        assert min(page.eval_on_selector_all("g.notehead", heights)) > 4.5
    page = opened(long_work()[2], 420)
    assert min(page.eval_on_selector_all("svg.chart text", heights)) > 10
    assert shown_name(LONG_NAME) in page.locator("svg.chart text").all_text_contents()
    assert "Johann Sebastian Bach And" in page.inner_text(".verdict")


def test_every_table_saves_as_csv_in_which_names_stay_text(opened, saved):
    _, found, html = long_work()
    page, judged = opened(html), found.classification
    assert page.locator("table:not(.remarks)").count() == page.locator(".table > .export").count()
    [verdict] = csv.DictReader(io.StringIO(saved(page.locator(".verdict .export"))[1]))
    assert verdict["verdict"] == judged.verdict
    assert verdict["in words"].startswith(judged.headline)
    assert float(verdict[f"chance of {FORMULA}"]) < float(verdict["chance of walking"])
    assert float(verdict["chance of someone else"]) == judged.shares[-1].chance
    rules = csv.DictReader(io.StringIO(saved(page.get_by_label("Save Rules as CSV"))[1]))
    assert [(row["for"].lstrip("'"), row["rule"]) for row in rules] == [
        (shown_name(rule["style"]), rule["sentence"]) for rule in found.rules
    ]
    page.evaluate("name => document.querySelector('#glossary td').textContent = name", FORMULA)
    glossary = csv.reader(io.StringIO(saved(page.locator("#glossary .export"))[1]))
    assert list(glossary)[1][0] == f"'{FORMULA}"


def test_a_saved_figure_keeps_its_bar_numbers_key_and_colours(opened, saved):
    score = chorale("walking", seed=7).transposed(2)
    found = stilema.explain(model(), score)
    page = opened(found)
    colour = page.evaluate(
        "getComputedStyle(document.querySelector('.meter span')).backgroundColor"
    )
    for label in ("Save The score", "Save Example", "Save Evidence"):
        svg = etree.fromstring(saved(page.get_by_label(label).first)[1].encode())
        texts = ["".join(text.itertext()).strip() for text in svg.iterfind(".//{*}text")]
        assert "Walking" in texts
        assert colour in svg.xpath("//*[local-name() = 'rect']/@fill")
        assert sum(text.isdigit() for text in texts) >= 2
        assert "Evidence" in label or len(svg.xpath("//*[@class = 'keyAccid']")) >= 2
        assert {link[1:] for link in svg.xpath("//@href")} <= set(svg.xpath("//@id"))


def test_a_page_says_what_made_it(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = chorale_text("plain", seed=8)
    (tmp_path / "new piece.krn").write_bytes(text.encode())
    model().save("ours.stilema")
    found = stilema.explain("ours.stilema", "new piece.krn", styles=["plain", "walking"])
    rows = opened(found).locator("#provenance tbody tr").all_inner_texts()
    made = dict(row.split("\t") for row in rows)
    assert hashlib.sha256(text.encode()).hexdigest() in made["file"]
    assert made["corpus"].startswith("made up, 60 pieces")
    assert made["held-out accuracy"].endswith("%")
    assert (made["seed"], made["version"]) == ("0", f"stilema {found.provenance['version']}")
    assert made["command"] == "stilema explain ours.stilema 'new piece.krn' --styles plain,walking"
    assert "walking" in made["options"]


def test_every_kind_of_page_says_what_made_it():
    made = corpus(("plain", "walking"), pieces=5)
    tune = chorale("plain", phrases=1)
    tune = tune.select(tune.voice == 0)
    for result in (
        *(
            verb(made)
            for verb in (stilema.compare, stilema.audit, stilema.evaluate, stilema.explore)
        ),
        stilema.harmonize(model(), tune, style="plain", key="C major"),
        stilema.harmonize_in_each_style(model(), tune, key="C major"),
        stilema.demo(),
    ):
        assert f"stilema {result.provenance['version']}" in result.html(), type(result)


def test_a_colour_follows_its_name_from_model_to_model():
    five = ["apel", "bach", "gomolka", "goudimel", "praetorius"]
    colours = dict(zip(five, style_colours(five), strict=True))
    assert len(set(colours.values())) == 5
    assert style_colours(["praetorius", "Bach"]) == [colours["praetorius"], colours["bach"]]
    assert len(set(style_colours([f"composer {n}" for n in range(12)]))) == 12
    score = chorale("walking", seed=3)
    for trained in (model(), model(styles=("plain", "walking"))):
        index = trained.styles.index("walking")
        html = stilema.explain(trained, score).html()
        assert f"--style-{index}: {style_colours(['walking'])[0]};" in html
