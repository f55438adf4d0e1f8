from stilema.session.outputs import Classes


def test_classes_count_from_one_and_survive_a_new_model():
    classes = Classes({})
    classes.admit(["jazz", "rock"])
    assert classes.style(5) == "class 5"
    classes.admit(["blues", "class 5", "Rock"])
    styles = (None, "jazz", "rock", "blues", "class 5")
    assert [classes.number(style) for style in styles] == [0, 1, 2, 3, 5]


def test_numbered_styles_keep_their_numbers_in_a_new_run():
    classes = Classes({4: "rock"})
    classes.admit(["calm", "class 0", "class 1", "class 10", "rock"])
    assert classes.number("class 0") == 0
    assert [classes.number(s) for s in ("calm", "class 1", "class 10", "rock")] == [2, 1, 10, 4]
