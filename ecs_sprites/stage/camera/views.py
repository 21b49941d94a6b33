"""The cameras other than the world's own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ecs_sprites.ecs import Resource, Store
from ecs_sprites.errors import UsageError
from ecs_sprites.spec import String
from ecs_sprites.stage.camera.effects import PixelLock, Shakes
from ecs_sprites.stage.camera.state import CameraState


class Views(Resource):
    """By name, in the order that they are drawn. Each has shakes and a pixel lock of its own."""

    state_key = "views"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, CameraState] = {}
        self._ever: dict[str, CameraState] = {}
        """Kept, so that a `Camera` still works after a restore."""

    def blank(self, name: str) -> CameraState:
        """The settings for a new one, which is not yet among `named`."""
        String().check(name, ("name",))
        if name in self.named:
            raise UsageError(f"there is already a view called {name!r}")
        return self._with_state(name, {})

    def _with_state(self, name: str, state: dict[str, Any]) -> CameraState:
        if name not in self._ever:
            camera = self._ever[name] = CameraState(self.store)
            camera.shakes, camera.lock = Shakes(self.store), PixelLock(self.store)
        for part in _parts(self._ever[name]):
            part.set_state(state.get(part.state_key))
        return self._ever[name]

    def get_state(self) -> Any:
        return self._by_name(lambda part: part.get_state())

    def set_state(self, state: Any) -> None:
        self.named = {str(name): self._with_state(str(name), each) for name, each in (state or {}).items()}

    def hashed_state(self) -> Any:
        return self._by_name(lambda part: part.hashed_state())

    def _by_name(self, read: Callable[[Resource], Any]) -> Any:
        return {
            name: {part.state_key: state for part in _parts(camera) if (state := read(part)) is not None}
            for name, camera in self.named.items()
        } or None


def _parts(camera: CameraState) -> tuple[Resource, ...]:
    return camera, camera.shakes, camera.lock
