from dataclasses import replace

import pytest
from made_up_chorales import chorale, model

import stilema

MARKUP = "<img src=x onerror=alert(1)>"


def opened(browser, explanation, path):
    explanation.save(path)
    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
    page.goto(path.as_uri())
    return page, trouble


@pytest.mark.parametrize("method", [None, "harmonet"])
def test_rules_and_passages_are_linked_to_their_notes(browser, tmp_path, method):
    hostile = replace(model(), styles=[MARKUP, "plain", "walking"])
    score = replace(chorale("deceptive", seed=99), title=MARKUP)
    found = stilema.explain(hostile, score, method=method, styles=[MARKUP, "plain"])
    page, trouble = opened(browser, found, tmp_path / "report.html")
    assert page.inner_text("h1") == MARKUP
    assert page.locator("img").count() == 0
    assert page.locator("g.note").count() == len(score)
    assert "Tp" in "".join(page.locator("g.harm").all_text_contents())

    page.click("#rule-1 a")
    marked = page.eval_on_selector_all(".marked", "notes => notes.map(note => note.id)")
    assert set(marked) >= {f"n{row}" for row in found.findings.rules[0].notes[0]}
    page.keyboard.press("Escape")
    page.locator(".passage-number").first.click()
    assert "expects" in page.inner_text("#pinned")
    assert page.get_attribute("#pinned button.play", "aria-pressed") == "true"
    assert not trouble


def test_a_long_work_shows_its_passages_before_the_whole(browser, tmp_path):
    found = stilema.explain(model(), chorale("plain", "walking", seed=5, phrases=15))
    page, trouble = opened(browser, found, tmp_path / "long.html")
    headings = [text.split(" Play")[0].strip() for text in page.locator("h2").all_text_contents()]
    assert headings.index("Passages") < headings.index("The score")
    assert page.locator(".passage figure").count() >= len(found.passages) > 0
    assert not trouble
