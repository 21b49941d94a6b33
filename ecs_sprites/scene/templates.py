"""Filling in entities and templates from the templates that they name."""

from ecs_sprites.errors import InvalidValueError, LimitError
from ecs_sprites.limiting import limits
from ecs_sprites.scene.entries import Entry, Mistakes


class SceneTemplates:
    """A scene's templates, each with the keys of those that it builds on."""

    def __init__(self, declared: dict[str, Entry], mistakes: Mistakes) -> None:
        self._declared, self._mistakes = declared, mistakes
        self._filled: dict[str, Entry] = {}
        self._depths: dict[str | None, int] = {}
        for name in declared:
            self._fill_chain(name)

    def filled(self) -> dict[str, Entry]:
        """Every template, in the order written."""
        return {name: self._filled[name] for name in self._declared}

    def apply(self, entry: Entry) -> Entry:
        """`entry` with its template's keys in place of the key ``template``."""
        name = entry.values.pop("template", None)
        if name in self._filled:
            return entry.over(self._filled[name])
        if name is not None:
            self._mistakes.add_unknown(entry, ("template",), "template", name, self._declared)
        if name is not None or "template" in entry.lost:
            entry.lost.add("*")
        return entry

    def _fill_chain(self, name: str | None) -> None:
        chain: dict[str, Entry] = {}
        while name is not None and name in self._declared and name not in self._filled:
            if name in chain:
                names = list(chain)
                circle = " > ".join([*names[names.index(name) :][:20], name])
                error = InvalidValueError(f"the templates form a cycle: {circle}", key=("template",))
                self._mistakes.add(chain[names[-1]], error)
                chain[names[-1]].lose("template")
                break
            chain[name] = self._declared[name]
            name = chain[name].values.get("template")
        for name, entry in reversed(chain.items()):
            depth = self._depths[name] = self._depths.get(entry.values.get("template"), 0) + 1
            try:
                limits.check("nesting", depth, "depth of templates")
            except LimitError as over:
                entry.lose("template")
                if depth == limits.nesting + 1:
                    over.key = ("template",)
                    self._mistakes.add(entry, over)
            self._filled[name] = self.apply(entry)
