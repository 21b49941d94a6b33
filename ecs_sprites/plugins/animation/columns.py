"""The columns that the animator works on. `Animator` owns them."""

from functools import cache

import numpy as np

from ecs_sprites.assets.directions import COMPASS
from ecs_sprites.ecs import ChoiceField, Declared, Field
from ecs_sprites.spec import Number
from ecs_sprites.stage.sprite import FRAME, SPRITE, SpriteRef
from ecs_sprites.timebase import MAX_SPEED, NEVER, RATE_ONE

SPEED = Declared(
    np.float64,
    default=1,
    doc="A factor on the animation's time, from 0 to 1000.",
    within=Number(0, MAX_SPEED, what=f"a speed from 0 to {MAX_SPEED}"),
)
PAUSED = Declared(bool, doc="Whether the animation is paused.")
DESPAWN = Declared(bool, doc="Despawn at the end of the step in which the last action finishes.")
FACING = ChoiceField(None, *COMPASS, doc="Which way it faces, or the nearest of its sprite's directions.")
FACE_VELOCITY = Declared(bool, doc="Turn to face its velocity in every step.")
SLOT = Field(np.int32)
"""The slot in `Tracks` that is showing; 0 when there is no action."""
DEADLINE = Field(np.int64, default=NEVER)
"""The first world tick at which the slot is over."""
SLACK = Field(np.int64)
"""In 1/RATE_ONE ticks of action time: how far past the slot's end DEADLINE lies; at rate 0, what is left."""
RATE = Field(np.int32, default=RATE_ONE)
"""The speed that DEADLINE was worked out for, times RATE_ONE; 0 while paused."""
QUEUE = Field(np.int32)
"""What plays next, as a node of `Queues`."""
DONE = Field(np.bool_)
TRIGGERS = Field(np.uint64)
"""One bit for each trigger of the sprite's state machine."""
KERNEL_FIELDS: tuple[Field, ...] = (SPRITE, FRAME, SpriteRef.flip_x, SLOT, DEADLINE, SLACK, RATE, QUEUE, DONE)
KERNEL_FIELDS += (SPEED, PAUSED, FACING, TRIGGERS)


@cache
def parameter_field(name: str) -> Field:
    """The column of a state machine parameter, which a table gains when it is first set. NaN means unset."""
    field = Field(np.float64, default=np.nan)
    field.__set_name__(SLOT.owner, f"parameter:{name}")
    return field
