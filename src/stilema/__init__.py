"""Learn musical styles from examples: which style is this, where does it show, and why?

The public names are listed in ``__init__.pyi`` and imported on first use. Nothing is imported
before that, since the command cannot take charge of Ctrl-C until this module has run.
"""


def __getattr__(name: str) -> object:
    from inspect import isfunction

    import lazy_loader

    from stilema.parallel.threads import one_thread

    load, _, names = lazy_loader.attach_stub(__name__, __file__)
    value = names if name == "__all__" else load(name)
    # Those of `parallel` compute nothing, and the limit would make --help load NumPy.
    if isfunction(value) and not value.__module__.startswith("stilema.parallel"):
        value = one_thread()(value)
        value.__module__ = __name__  # Where pickle will look for it.
    globals()[name] = value
    return value


def __dir__() -> object:
    return __getattr__("__all__")
