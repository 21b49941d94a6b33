"""The menus, views, grids and settings that a patch added, put into a saved world."""

from __future__ import annotations

from typing import Any

from ecs_sprites.ecs import USERS, Match, Reports, Store
from ecs_sprites.plugins.canvas import Canvases
from ecs_sprites.plugins.lights import LightingState
from ecs_sprites.plugins.menus import Menus
from ecs_sprites.plugins.patches.entities import Additions
from ecs_sprites.plugins.patches.start import SetupState
from ecs_sprites.plugins.solids import ArrayGrids
from ecs_sprites.stage.camera import CameraState, Views
from ecs_sprites.stage.display import DisplayState

_PLAYERS_DISPLAY = ("scaling", "scale", "interpolate")


def keep(store: Store, match: Match) -> None:
    """Add them to the saved states."""
    start, additions = match.defined[SetupState.KEY], match.saved.resource(Additions)
    additions.add()
    settings = (CameraState, LightingState, DisplayState) if additions.takes_settings else ()
    for key in (
        kind.state_key for kind in (Menus, Views, Canvases, *settings) if kind.state_key not in match.kept
    ):
        own = start.states[key] or {}
        if key == CameraState.state_key:
            own = _following(own, additions)
        elif key == Views.state_key:
            own = {name: {**x, "camera": _following(x["camera"], additions)} for name, x in own.items()}
        match.states[key] = match.with_added(match.states.get(key) or {}, own, key) or None
    _keep_menu_items(match, start)
    _keep_grids(match, start)
    _keep_display(store, match)
    _keep_fields(match, start)
    reports = match.saved.resource(Reports)
    reports.enabled |= store.resource(Reports).enabled  # handlers stay, and must go on hearing
    match.states[Reports.state_key] = reports.get_state()


def _following(camera: dict[str, Any], additions: Additions) -> dict[str, Any]:
    """A camera's settings, with the id that what it follows has in the save."""
    target = int(additions.ids(camera.get("follow", -1)))
    return {key: each for key, each in camera.items() if key != "follow"} | (
        {} if target < 0 else {"follow": target}
    )


def _keep_menu_items(match: Match, start: SetupState) -> None:
    menus = dict(match.states[Menus.state_key] or {})
    for name, own in (start.states[Menus.state_key] or {}).items():
        if name in menus:
            items = match.with_added(menus[name]["items"], own["items"], Menus.state_key, name)
            options = {
                key: each
                for key, each in own["options"].items()
                if key != "visible" and (key != "back" or each in items)
            }
            options = dict(
                sorted(match.with_added(menus[name]["options"], options, "menu keys", name).items())
            )
            menus[name] = {**menus[name], "items": items, "options": options}
    match.states[Menus.state_key] = menus or None


def _keep_grids(match: Match, start: SetupState) -> None:
    key = ArrayGrids.state_key
    saved, own = match.states.get(key) or {"removed": 0, "grids": []}, start.states[key]
    if own and (match.had is not None or not saved["removed"]):
        theirs, ours = ({each["name"]: each for each in state["grids"]} for state in (saved, own))
        match.states[key] = {**saved, "grids": list(match.with_added(theirs, ours, key).values())}


def _keep_fields(match: Match, start: SetupState) -> None:
    """The fields of a game's own resources that the save lacks."""
    for key, own in start.states.items():
        if key.startswith(USERS) and isinstance(own, dict) and key not in match.kept:
            match.states[key] = own | (match.states.get(key) or {})


def _keep_display(store: Store, match: Match) -> None:
    key, own = DisplayState.state_key, store.resource(DisplayState).get_state() or {}
    saved = {
        name: each for name, each in (match.states.get(key) or {}).items() if name not in _PLAYERS_DISPLAY
    }
    match.states[key] = saved | {name: own[name] for name in _PLAYERS_DISPLAY if name in own} or None
