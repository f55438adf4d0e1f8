from playwright.sync_api import expect
from studio import rig

TUNE = "X:1\nT:{}\nM:4/4\nL:1/4\nK:{}\n{}|]\n"
LINE = "C G E/ C/ A|G3/2 F/ E D|c A F B|G e d B,|C E/ A/ F d|B G, D f|e c A D|E B c C"


def test_notes_chosen_in_a_score_are_found_and_so_are_its_sources(desk):
    (folder := desk.root / "corpora/tunes/old").mkdir(parents=True)
    (folder / "model.abc").write_text(TUNE.format("The model", "C", LINE))
    (folder / "other.abc").write_text(TUNE.format("Another", "C", "C D E F|G F E D|C4"))
    (desk.root / "scores/new.abc").write_text(TUNE.format("New", "Cm", LINE))
    page = desk(find="choose", of="scores/new.abc", among="tunes")
    for row in (0, 8):
        rig.report(page).locator(f"#n{row} .halo").click(force=True)
    rig.button(page, "Find these 9 notes").click()
    expect(rig.report(page).locator(".hit")).to_contain_text("The model")
    page.get_by_label("Exact only").check()
    expect(rig.report(page).locator(".headline")).to_have_text("None in 2 pieces")
    page.get_by_label("Pattern").fill("../../scores/new.abc")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot be read here")
    page.get_by_label("Pattern").fill("4g 4a 4b 4cc 4dd")
    page.keyboard.press("Enter")
    expect(rig.report(page).locator(".hit")).to_contain_text("Another")
    rig.link(page, "Its sources").click()
    expect(rig.report(page).locator("h3")).to_contain_text("The model")
    rig.button(rig.report(page), "Open").click()
    rig.link(page, "Shared material").click()
    expect(rig.report(page).locator("h1")).to_have_text("The model")
