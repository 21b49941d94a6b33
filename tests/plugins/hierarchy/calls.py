"""Random calls: parents and children."""

import ecs_sprites as es


def options(play):
    return {"parent": play.one(es.Transform)}


def call_attach(play):
    child, keys = play.target(es.Transform), play.choice([{}, {"offset": (2, 3)}, {"socket": "tip"}])
    play.world.attach(
        child, play.one(es.Transform), upright=play.chance(0.2), where=play.where(child), **keys
    )


def call_detach(play):
    child = play.target(es.Attachment)
    play.world.detach(child, where=play.where(child))


def check(play):
    store = play.world._store
    for table in store.tables_with(es.Attachment):
        for uid in table.uids[: table.count].tolist():
            child = store.handle(uid)  # a member may lack what its group has
            parent = child.get(es.Attachment).parent if child.has(es.Attachment) else None
            assert parent is None or parent._found()


def look_at_children(play):
    return play.world.children(play.one(es.Transform)), play.world.tweening(play.target(es.Transform))
