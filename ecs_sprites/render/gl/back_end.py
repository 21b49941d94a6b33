"""The GL back end: the draw list in a vertex list, the atlas in an array texture, and one draw call."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from contextlib import nullcontext

import numpy as np

from ecs_sprites.ecs.resource import Clock
from ecs_sprites.ecs.store import Store
from ecs_sprites.errors import LimitError, RenderError
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.frames import FrameTable
from ecs_sprites.render.gl import pyglet_link
from ecs_sprites.render.gl.atlas import TextureAtlas
from ecs_sprites.render.gl.compositor import CLEAR, Area, GlCompositor, clear
from ecs_sprites.render.gl.pyglet_link import gl
from ecs_sprites.render.gl.state import SavedState, generate, integers
from ecs_sprites.render.gl.textures import BANK_UNITS, PageBanks, TableTexture
from ecs_sprites.render.gl.user_programs import UserPrograms, set_uniforms
from ecs_sprites.render.passes import Batch, Material, Pass
from ecs_sprites.render.viewport import Viewport
from ecs_sprites.stage.camera import View
from ecs_sprites.timebase import TICKS_PER_SECOND

PAGE_SIDES = (1040, 4160)
"""Small pages start quickly. The large ones are for worlds with more than `_MANY_PIXELS` of art.

The odd pixels are for cells' borders, without which art whose side is a power of two would leave much empty.
"""
_MANY_PIXELS = 2**25
_BANK_COUNTS = (3, 7, len(BANK_UNITS) - 1)
"""The shader's variants. Each takes time to compile, and software GL reads all its banks for every pixel."""


class _GlObjects:
    """What a back end has made in GL. It is kept apart, so as to outlive the back end and be freed."""

    def __init__(self) -> None:
        self.rows = pyglet_link.VertexRows()
        self.pages, self.tables = PageBanks(), TableTexture()
        self.framebuffer = self.renderbuffer = 0
        self.compositor, self.programs = GlCompositor(), UserPrograms()

    def free(self, own_context: bool) -> None:
        self.rows.free(own_context)
        self.pages.free()
        self.compositor.free(own_context)
        self.programs.free()
        gl.glDeleteTextures(1, ctypes.c_uint(self.tables.name))
        gl.glDeleteRenderbuffers(1, ctypes.c_uint(self.renderbuffer))
        if own_context:
            gl.glDeleteFramebuffers(1, ctypes.c_uint(self.framebuffer))


class GlBackEnd:
    """Draws one world in the context that is current when it is made, and leaves GL's state as it was."""

    def __init__(self, store: Store) -> None:
        self.context = pyglet_link.check_context()
        pyglet_link.collect()
        with SavedState() as state:
            state.keep(gl.GL_VERTEX_ARRAY_BINDING, gl.glBindVertexArray)
            state.keep(gl.GL_ARRAY_BUFFER_BINDING, gl.glBindBuffer, gl.GL_ARRAY_BUFFER)
            self.objects = _GlObjects()
        self._release = pyglet_link.free_later(self, self.context, self.objects.free)
        self.scene = Extractor(store, self.objects.rows)
        self.scene.runs_glsl = True
        self._sides = [min(side, *integers(gl.GL_MAX_TEXTURE_SIZE)) for side in PAGE_SIDES]
        self._bound = ctypes.c_int()
        self._picture_size, self._pixels = (0, 0), 0
        self._start_atlas(self._sides[0])

    @property
    def is_current(self) -> bool:
        """Whether its context is the current one."""
        return pyglet_link.current_context() is self.context

    def pack(self, under: Sequence[Source], over: Sequence[Source]) -> None:
        """Upload what has changed since `scene.begin` was last called."""
        self._sync_frames()
        if self.atlas.dirty:
            self.objects.pages.upload(self.atlas)
        if self.objects.tables.revision != self.frames.revision:
            self.objects.tables.upload(self.frames, self.atlas.pieces)
        gl.glGetIntegerv(gl.GL_ARRAY_BUFFER_BINDING, self._bound)
        try:
            self.scene.finish(under, over)
        finally:
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._bound.value)

    def draw(self, job: Pass) -> Viewport:
        """Carry out a pass in the framebuffer that is bound."""
        left, bottom, *whole = integers(gl.GL_VIEWPORT, 4) if job.size is None else (0, 0, *job.size)
        viewport = Viewport.fit(job.view.size, (whole[0], whole[1]), job.scaling)
        above = viewport.framebuffer[1] - viewport.y - viewport.height
        area = (left + viewport.x, bottom + above, viewport.width, viewport.height)
        if job.background is not None and (viewport.width, viewport.height) != viewport.framebuffer:
            clear((left, bottom, *viewport.framebuffer), (0, 0, 0, 255))
        self._carry_out(job, area, True)
        self.objects.compositor.tidy()
        if self.scene.materials:
            self.objects.programs.check(self.scene.materials)
        return viewport

    def pictures(self, job: Pass, shifts: np.ndarray) -> np.ndarray:
        """`picture` for each of many shifts of the pass's view."""
        views = (job.view._replace(shift=(x, y)) for x, y in shifts.tolist())
        return np.stack([self.picture(job._replace(view=view)) for view in views])

    def picture(self, job: Pass) -> np.ndarray:
        """Carry out a pass off screen, and return premultiplied RGBA rows from the top."""
        size = job.size or job.view.size
        objects, pixels = self.objects, np.empty((size[1], size[0], 4), np.uint8)
        with SavedState() as state:
            state.keep(gl.GL_DRAW_FRAMEBUFFER_BINDING, gl.glBindFramebuffer, gl.GL_DRAW_FRAMEBUFFER)
            state.keep(gl.GL_READ_FRAMEBUFFER_BINDING, gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER)
            if not objects.framebuffer:
                objects.framebuffer = generate(gl.glGenFramebuffers)
                objects.renderbuffer = generate(gl.glGenRenderbuffers)
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, objects.framebuffer)
            if size != self._picture_size:
                self._size_picture(state, size)
            state.switch(False, gl.GL_SCISSOR_TEST, gl.GL_DITHER, gl.GL_RASTERIZER_DISCARD)
            state.keep(gl.GL_COLOR_WRITEMASK, gl.glColorMask, count=4)
            gl.glColorMask(1, 1, 1, 1)
            self.draw(job._replace(size=size))
            state.transfers("PACK")
            gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return np.ascontiguousarray(pixels[::-1])

    def close(self) -> None:
        """Free the GL objects: now if their context is current, and otherwise when it next draws."""
        self._release()
        pyglet_link.collect()

    def _carry_out(self, job: Pass, area: Area, clears: bool) -> None:
        compositor, light = self.objects.compositor, None
        for background, batches, lit in job.composites():
            if background is not None and (clears or background[3] == 255):
                clear(area, CLEAR if lit else background)
            elif background is not None and not lit:
                compositor.fill(area, background)
            if lit and job.lights is not None:
                light = light or compositor.light_map(job.lights, job.view)
                with compositor.drawing_in("composite", area[2:], background or CLEAR) as composite:
                    self._draw_batches(job.view, batches, (0, 0, *area[2:]))
                compositor.lay(area, composite, light)
            else:
                self._draw_batches(job.view, batches, area)
        for inner in job.inner:
            left, top, right, bottom = job.place_of(inner, *area[2:])
            if right > left and bottom > top:
                place = (area[0] + left, area[1] + area[3] - bottom, right - left, bottom - top)
                if inner.effects:
                    self._apply_effects(inner, place)
                else:
                    self._carry_out(inner, place, False)

    def _apply_effects(self, job: Pass, area: Area) -> None:
        compositor, aside = self.objects.compositor, (0, 0, *area[2:])
        with compositor.drawing_in("effect 0", area[2:]) as picture:
            self._carry_out(job, aside, True)
        for number, effect in enumerate(job.effects, 1):
            program, is_last = self.objects.programs.get(effect, None), number == len(job.effects)
            target = nullcontext(0) if is_last else compositor.drawing_in(f"effect {number % 2}", area[2:])
            with target as result, SavedState() as state:
                compositor.use(state, program.id, area if is_last else aside)
                state.texture(0, gl.GL_TEXTURE_2D, picture)
                gl.glUniform4i(program.ours("area"), *(area if is_last else aside))
                gl.glUniform2f(program.ours("logical_size"), *job.view.size)
                set_uniforms(program, effect, self._time())
                pyglet_link.draw_instances(1)
            picture = result

    def _time(self) -> float:
        return self.scene.store.resource(Clock).now / TICKS_PER_SECOND

    def _use_program(self, state: SavedState, batch: Batch, material: Material) -> Mapping[str, int]:
        """Returns the locations of the sprites' uniforms."""
        state.keep(gl.GL_CURRENT_PROGRAM, gl.glUseProgram)
        if batch.stretch is None:
            name, at = pyglet_link.program(material)
            gl.glUseProgram(name)
            return at
        (rows, shader, inputs), program = (
            batch.stretch,
            self.objects.programs.get(batch.stretch.shader, material),
        )
        gl.glUseProgram(program.id)
        set_uniforms(program, shader, self._time())
        self.objects.compositor.bind_table(
            state, 2, inputs[batch.rows.start - rows.start :][: len(batch.rows)]
        )
        gl.glUniform1i(program.ours("row_inputs"), 2)
        gl.glUniform1i(program.ours("row_width"), inputs.shape[1])
        return {name: program.ours(name) for name in pyglet_link.uniforms_of(material)}

    def _draw_batches(self, view: View, batches: Sequence[Batch], area: Area) -> None:
        for batch in batches:
            with SavedState() as state:
                self._prepare(state, view, batch, area)
                pyglet_link.draw_instances(len(batch.rows))

    def _size_picture(self, state: SavedState, size: tuple[int, int]) -> None:
        state.keep(gl.GL_RENDERBUFFER_BINDING, gl.glBindRenderbuffer, gl.GL_RENDERBUFFER)
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, self.objects.renderbuffer)
        gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, *size)
        attachment = (gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, self.objects.renderbuffer)
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, *attachment)
        if gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) != gl.GL_FRAMEBUFFER_COMPLETE:
            raise RenderError(f"this GPU cannot make a picture of {size[0]}x{size[1]}")
        self._picture_size = size

    def _prepare(self, state: SavedState, view: View, batch: Batch, area: tuple[int, int, int, int]) -> None:
        material, banks = batch.material, self.objects.pages
        if self.frames.any_linear or len(self.atlas.pieces):
            material = material._replace(shaded=True)
        if (further := len(banks.names) - 1) > 0:
            material = material._replace(banks=next(count for count in _BANK_COUNTS if count >= further))
        at = self._use_program(state, batch, material)
        state.keep(gl.GL_VIEWPORT, gl.glViewport, count=4)
        gl.glViewport(*area)
        state.keep(gl.GL_VERTEX_ARRAY_BINDING, gl.glBindVertexArray)
        self.objects.rows.bind(batch.rows.start)
        banks.bind(state)
        state.texture(1, gl.GL_TEXTURE_2D, self.objects.tables.name)
        state.blending(by_channel=material.styled)
        # With multisampling, a pixel on an edge would be shaded from outside its cell.
        state.switch(False, gl.GL_DEPTH_TEST, gl.GL_CULL_FACE, gl.GL_MULTISAMPLE)
        lowest = self.frames.lowest_layer
        gl.glUniform1i(at["pages"], 0)
        if count := material.banks:
            firsts = [*banks.starts[1:-1], *[2**30] * count][:count]
            gl.glUniform1iv(at["banks"], count, (ctypes.c_int * count)(*BANK_UNITS[1 : count + 1]))
            gl.glUniform1iv(at["bank_starts"], count, (ctypes.c_int * count)(*firsts))
        gl.glUniform1i(at["tables"], 1)
        gl.glUniform4i(at["starts"], *self.objects.tables.starts[1:4], self.atlas.side)
        gl.glUniform2i(at["layer_range"], lowest, lowest + len(self.frames.layers) - 1)
        gl.glUniform4f(at["camera"], *view.shift, *view.turn)
        gl.glUniform4f(at["sizes"], *view.size, *area[2:])
        gl.glUniform1i(at["snap"], view.snap)

    def _start_atlas(self, side: int) -> None:
        self.atlas = TextureAtlas(side, *integers(gl.GL_MAX_ARRAY_TEXTURE_LAYERS))
        self.frames = FrameTable(self.atlas)
        self.objects.pages.free()
        self.objects.tables.forget()

    def _sync_frames(self) -> None:
        # Large pages mean packing all the art again, so they wait for a great deal at once, or for need.
        pixels, may_enlarge = self.scene.library.pixel_count, self.atlas.side != self._sides[1]
        if may_enlarge and pixels > max(_MANY_PIXELS, 2 * self._pixels):
            self._start_atlas(self._sides[1])
        self._pixels = pixels
        try:
            self.frames.sync(self.scene)
        except LimitError:
            if self.atlas.side == self._sides[1]:
                raise
            self._start_atlas(self._sides[1])
            self.frames.sync(self.scene)


def check_picture(size: tuple[int, int]) -> None:
    """Raise `RenderError` if the current context cannot draw a picture of `size`."""
    most = min(*integers(gl.GL_MAX_RENDERBUFFER_SIZE), *integers(gl.GL_MAX_VIEWPORT_DIMS, 2))
    if max(size) > most:
        raise RenderError(f"a picture of {size[0]}x{size[1]} is past this GPU's limit of {most} a side")
    with SavedState() as state:
        state.keep(gl.GL_CURRENT_PROGRAM, gl.glUseProgram)
        pyglet_link.program(Material())
