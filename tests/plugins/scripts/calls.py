"""Random calls: scripts. These keep nothing from one step to the next, so beginning again changes nothing."""

import ecs_sprites as es


def tick(world, name):
    while True:
        world.after(0.05, name)
        yield


def nudge(world, entity, by):
    while True:
        if entity.has(es.Transform):
            entity.transform.rotation += by
        yield lambda: True


def setup(play):
    play.world.start(tick, "a", restart=True)


def call_start_a_script(play):
    entity = play.one(es.Transform)
    play.world.start(nudge, entity, by=play.randrange(9), target=entity, restart=True)


def call_cancel_a_script(play):
    if scripts := play.world.scripts:
        play.choice(scripts).cancel()


def call_run_a_script_to_its_end(play):
    def fade(world, target):
        yield [world.tween(target, "rotation", to=5, duration=0.02), 0.01]

    script = play.world.start(fade, play.target(es.Transform))
    try:
        for _ in range(3):
            play.world.step()
    finally:
        script.cancel()


def look_at_scripts(play):
    assert play.world.can_save and all(each.running for each in play.world.scripts)
