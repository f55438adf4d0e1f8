"""Taking files in. None is lost in silence: it arrives, or the reason is kept until it does."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from stilema.errors import InputError, message_of
from stilema.workspace.folder import listed
from stilema.workspace.memo import recall, remember
from stilema.workspace.store import Store

MOST_REFUSALS = 2000


class Arrival(NamedTuple):
    """A file for a `style`, and the folders `within` that. It may bring its `refusal` along."""

    name: str
    content: bytes
    style: str = ""
    within: str = ""
    refusal: str = ""

    @property
    def folders(self) -> list[str]:
        return list(filter(None, [self.style, *self.within.split("/")]))


def receive(
    store: Store,
    folder: str,
    arrivals: list[Arrival],
    keep: Callable[[Path, Arrival], object],
    *,
    since_seconds: float,
) -> list[dict[str, object]]:
    """`keep` each file where the folder and style that it was dropped on are now.

    Gives for each what was `kept` and its `folder`, or why its place is `gone`.
    """
    workspace, answers = store.workspace, list[dict[str, object]]()
    reasons: dict[str, str | None] = {}
    with store.changing(folder):
        for arrival in arrivals:
            try:
                now, style = store.destination(folder, arrival.style, since_seconds)
                target = workspace.find(workspace.root, now)
            except InputError as error:
                answers.append({"gone": str(error)})
                continue
            arrival = arrival._replace(style=style)
            label = "/".join([*arrival.folders, arrival.name])
            try:
                if arrival.refusal:
                    raise InputError(arrival.refusal)
                answers.append({"folder": now, "kept": keep(target, arrival)})
                reasons[label] = None
            except (InputError, OSError) as error:
                answers.append({"folder": now})
                reason = workspace.plain(message_of(error))
                rest = reason.removeprefix(arrival.name)
                reasons[label] = f"{label}: {reason}" if rest == reason else label + rest
        if reasons:
            old = recall(target).get("refused", {})
            new = [(label, reason) for label, reason in (old | reasons).items() if reason]
            if dict(new) != old:
                remember(target, refused=dict(new[-MOST_REFUSALS:]))
    return answers


def refusals(store: Store) -> dict[str, list[str]]:
    """By the folder that they were meant for."""
    workspace = store.workspace
    folders = [workspace.scores, *(path for shelf in workspace.shelves for path in listed(shelf))]
    return {workspace.name_of(f): list(recall(f).get("refused", {}).values()) for f in folders}
