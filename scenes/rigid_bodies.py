"""Rigid bodies, with pymunk. Pass `PHYSICS` in ``plugins=[...]``, and give entities a `Rigid`."""

import numpy as np
import pymunk

import ecs_sprites as es


class Rigid(es.Component):
    """A box or a ball about the entity's position. Its speeds are the entity's `velocity` and `spin`."""

    size = es.Field(np.float32, 2, default=16)
    round = es.Field(bool)
    mass = es.Field(np.float32, default=1)  # 0 for what nothing can push
    bounce = es.Field(np.float32, default=0.3)


class Physics(es.Resource):
    gravity = es.Field(np.float32, 2, default=(0, 900))

    def __init__(self):
        self._space, self._shapes = pymunk.Space(), {}  # caches, which are not saved


def new_shape(space, size, is_round, mass, bounce):
    body = pymunk.Body(body_type=pymunk.Body.DYNAMIC if mass else pymunk.Body.KINEMATIC)
    shape = pymunk.Circle(body, size[0] / 2) if is_round else pymunk.Poly.create_box(body, size)
    shape.mass, shape.elasticity, shape.friction = mass, bounce, 0.7
    space.add(body, shape)
    return shape


def simulate(world, dt):
    """Tell pymunk how things stand, whoever has moved, spawned or loaded them, and let it take a step."""
    physics = world.resource(Physics)
    space, old, physics._shapes = physics._space, physics._shapes, {}
    for block, rigid in world.query(es.Entity, Rigid):
        for n, entity in enumerate(block):
            form = (
                tuple(rigid.size[n].tolist()),
                rigid.round[n],
                rigid.mass[n].item(),
                rigid.bounce[n].item(),
            )
            shape = physics._shapes[entity, form] = old.pop((entity, form), None) or new_shape(space, *form)
            body, transform, motion = shape.body, entity.transform, entity.motion
            body.position, body.angle = tuple(transform.position), np.radians(transform.rotation)
            body.velocity, body.angular_velocity = tuple(motion.velocity), np.radians(motion.spin)
    for shape in old.values():
        space.remove(shape, shape.body)
    space.gravity = physics.gravity.tolist()
    space.step(dt)


def follow(world, dt):
    """Put pymunk's result in place of that of the built-in motion."""
    for (entity, _), shape in world.resource(Physics)._shapes.items():
        if entity.alive:
            body, transform, motion = shape.body, entity.transform, entity.motion
            transform.position, transform.rotation = body.position, np.degrees(body.angle)
            motion.velocity, motion.spin = body.velocity, np.degrees(body.angular_velocity)


PHYSICS = es.Plugin(
    "physics",
    components=[Rigid],
    resources=[Physics],
    systems={es.Phase.BEFORE_MOTION: [simulate], es.Phase.AFTER_MOTION: [follow]},
)
