"""What the hierarchy adds to loading, and to deletes that are deferred."""

import numpy as np

from ecs_sprites.ecs import Match, Store, by_value, locate
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.hierarchy.component import NOBODY, PARENT, SOCKET, Attachment, socket_names
from ecs_sprites.stage.sprite import SPRITE, Library, SpriteRef


def match_sockets(store: Store, match: Match) -> None:
    """Find each socket by its name. It is gone if a parent's sprite has lost that point."""
    old, new = socket_names(match.saved), socket_names(match.art)
    saved, art = match.saved.resource(Library), match.art.resource(Library).named

    def require(name: str, parents: np.ndarray) -> None:
        for table, _, rows in locate(match.saved.tables_with(SpriteRef), distinct(parents)):
            for sprite in distinct(table.read(SPRITE, rows)).tolist():
                owner = saved.names[sprite]
                if name in saved.sprites[sprite].points and owner in art and name not in art[owner].points:
                    match.lose(f"the point {name!r} of the sprite {owner!r}")

    for table in match.saved.tables_with(Attachment):
        sockets = np.full(table.count, NOBODY, np.int32)
        for socket, picked in by_value(table.read(SOCKET)):
            if socket != NOBODY:
                require(old[socket], table.read(PARENT)[picked])
                sockets[picked] = new.index(old[socket]) if old[socket] in new else NOBODY
        match.put(table, SOCKET, sockets)
    for _, options in match.options(Attachment):
        if options.get("socket") is not None and isinstance(options.get("parent"), dict):
            require(options["socket"], np.array([options["parent"]["serial"]]))


def descendants(store: Store, uids: np.ndarray) -> np.ndarray:
    """The uids of all that descends from `uids`."""
    tables, found = store.tables_with(Attachment), [np.empty(0, np.int64)]
    while tables and len(uids):
        uids = np.concatenate([t.uids[: t.count][np.isin(t.read(PARENT), uids)] for t in tables])
        uids = np.setdiff1d(uids, np.concatenate(found))
        found.append(uids)
    return np.concatenate(found)
