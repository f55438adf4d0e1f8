"""Each public function has a numpydoc docstring, and every example in a public name's runs."""

import doctest
import inspect

import pytest

import stilema


@pytest.mark.parametrize("name", stilema.__all__)
def test_a_public_name_is_documented_and_its_examples_run(name, tmp_path, monkeypatch):
    public = getattr(stilema, name)
    if inspect.isfunction(public):
        assert "Examples\n" in public.__doc__
        assert "Parameters\n" in public.__doc__ or not inspect.signature(public).parameters
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(
        public, name, module=False, globs={"stilema": stilema}
    ):
        runner.run(test)
    assert not runner.failures
