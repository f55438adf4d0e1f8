"""Earlier models of scores."""

from stilema.learn.method import Method
from stilema.models.model_file import Arrays, Header


def upgrade(header: Header, arrays: Arrays) -> type[Method] | None:
    return None
