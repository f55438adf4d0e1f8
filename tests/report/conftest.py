import pytest

# Counts the tones that a page starts, by their frequencies.
LISTENING = """
window.tones = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  tones.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
  start.call(this, when);
};
"""


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's page, which may neither fail nor ask for anything."""
    pages, trouble, path = [], [], tmp_path / "report.html"

    def open_page(result, width=1000):
        path.write_text(result if isinstance(result, str) else result.html(), encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.add_init_script(LISTENING)
        page.on("pageerror", trouble.append)
        page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or trouble.append(r.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble


@pytest.fixture
def saved():
    """Presses a button, and gives the name and the text of what it saves."""

    def save(button):
        with button.page.expect_download() as download:
            button.click()
        found = download.value
        return found.suggested_filename, found.path().read_text(encoding="utf-8-sig")

    return save
