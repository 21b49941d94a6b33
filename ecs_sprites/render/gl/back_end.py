"""The GL back end: the draw list in a vertex list, the atlas in an array texture, and one draw call."""

import ctypes
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import cycle

import numpy as np

from ecs_sprites.ecs.resource import Clock
from ecs_sprites.ecs.store import Store
from ecs_sprites.errors import LimitError, RenderError
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.frames import FrameTable
from ecs_sprites.render.gl import pyglet_link
from ecs_sprites.render.gl.atlas import BANK_UNITS, TextureAtlas
from ecs_sprites.render.gl.compositor import GlCompositor, clear
from ecs_sprites.render.gl.programs import UserPrograms, built_in, set_uniforms
from ecs_sprites.render.gl.pyglet_link import gl
from ecs_sprites.render.gl.state import Area, SavedState, delete, integers
from ecs_sprites.render.gl.tables import TableTexture
from ecs_sprites.render.passes import CLEAR, Batch, Material, Pass
from ecs_sprites.render.viewport import Viewport
from ecs_sprites.stage.camera import View
from ecs_sprites.timebase import TICKS_PER_SECOND

PAGE_SIDES = (1040, 4160)
"""Small pages start quickly. The large ones are for worlds with more than `_MANY_PIXELS` of art.

The odd pixels are for cells' borders, without which art whose side is a power of two would leave much empty.
"""
_MANY_PIXELS = 2**25
_BANK_COUNTS = (0, 3, 7, len(BANK_UNITS) - 1)
"""The shader's variants. Each takes time to compile, and software GL reads all its banks for every pixel."""


class _GlObjects:
    """What a back end has made in GL. It is kept apart, so as to outlive the back end and be freed."""

    def __init__(self, side: int) -> None:
        self.rows, self.atlas, self.tables = pyglet_link.VertexRows(), TextureAtlas(side), TableTexture()
        self.compositor, self.programs = GlCompositor(), UserPrograms()

    def free(self, own_context: bool) -> None:
        self.rows.free(own_context)
        self.compositor.free(own_context)
        self.programs.free()
        delete(gl.glDeleteTextures, self.tables.name, *self.atlas.banks)


class GlBackEnd:
    """Draws one world in the context that is current when it is made, and leaves GL's state as it was."""

    def __init__(self, store: Store) -> None:
        self.context = pyglet_link.check_context()
        pyglet_link.collect()
        small, self._large = (min(side, *integers(gl.GL_MAX_TEXTURE_SIZE)) for side in PAGE_SIDES)
        with SavedState() as state:
            state.keep(gl.GL_VERTEX_ARRAY_BINDING, gl.glBindVertexArray)
            state.keep(gl.GL_ARRAY_BUFFER_BINDING, gl.glBindBuffer, gl.GL_ARRAY_BUFFER)
            self.objects = _GlObjects(small)
        self._release = pyglet_link.free_later(self, self.context, self.objects.free)
        self.scene = Extractor(store, self.objects.rows)
        self.scene.runs_glsl = True
        self.frames, self._pixels = FrameTable(self.objects.atlas), 0

    @property
    def is_current(self) -> bool:
        """Whether its context is the current one."""
        return pyglet_link.current_context() is self.context

    def pack(self, under: list[Source], over: list[Source]) -> None:
        """Upload what has changed since `scene.begin` was last called."""
        objects, pixels = self.objects, self.scene.library.pixel_count
        # Large pages mean packing all the art again, so they wait for a great deal at once, or for need.
        if pixels > _MANY_PIXELS and pixels > 2 * self._pixels:
            self._enlarge_pages()
        self._pixels = pixels
        try:
            self.frames.sync(self.scene)
        except LimitError:
            if not self._enlarge_pages():
                raise
            self.frames.sync(self.scene)
        if objects.atlas.waiting:
            objects.atlas.upload()
        if objects.tables.revision != self.frames.revision:
            objects.tables.upload(self.frames, objects.atlas.pieces)
        try:
            self.scene.finish(under, over)
        finally:
            objects.rows.unbind()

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
        pixels = np.empty((size[1], size[0], 4), np.uint8)
        with self.objects.compositor.drawing_in("picture", size), SavedState() as state:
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
        for inner, left, top, right, bottom in job.parts(*area[2:]):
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
                compositor.use(state, program, area if is_last else aside)
                state.texture(0, gl.GL_TEXTURE_2D, picture)
                gl.glUniform4i(program.ours("area"), *(area if is_last else aside))
                gl.glUniform2f(program.ours("logical_size"), *job.view.size)
                set_uniforms(program, effect, self._time())
                pyglet_link.draw_instances(1)
            picture = result

    def _time(self) -> float:
        return self.scene.store.resource(Clock).now / TICKS_PER_SECOND

    def _draw_batches(self, view: View, batches: Sequence[Batch], area: Area) -> None:
        objects, atlas, lowest = self.objects, self.objects.atlas, self.frames.lowest_layer
        count = next(count for count in _BANK_COUNTS if count >= len(atlas.banks) - 1)
        is_shaded = self.frames.any_linear or len(atlas.pieces) > 0
        for rows, material, _, stretch in batches:
            material = material._replace(shaded=material.shaded or is_shaded, banks=count)
            program = objects.programs.get(stretch.shader, material) if stretch else built_in(material)
            with SavedState() as state:
                state.drawing(program.id, objects.rows.vertex_array, area, by_channel=material.styled)
                objects.rows.start_at(rows.start)
                at = program.ours
                if stretch is not None:
                    set_uniforms(program, stretch.shader, self._time())
                    inputs = stretch.inputs[rows.start - stretch.rows.start :][: len(rows)]
                    objects.compositor.bind_table(state, 2, inputs)
                    gl.glUniform1i(at("row_inputs"), 2)
                    gl.glUniform1i(at("row_width"), inputs.shape[1])
                # Spare units get a texture too, or software GL would compile the shader again for each bank.
                for unit, bank in zip(BANK_UNITS[: count + 1], cycle(atlas.banks)):
                    state.texture(unit, gl.GL_TEXTURE_2D_ARRAY, bank)
                state.texture(1, gl.GL_TEXTURE_2D, objects.tables.name)
                if count:
                    firsts = [*atlas.starts[1:-1], *[2**30] * count][:count]
                    gl.glUniform1iv(at("banks"), count, (ctypes.c_int * count)(*BANK_UNITS[1 : count + 1]))
                    gl.glUniform1iv(at("bank_starts"), count, (ctypes.c_int * count)(*firsts))
                gl.glUniform1i(at("pages"), 0)
                gl.glUniform1i(at("tables"), 1)
                gl.glUniform4i(at("starts"), *objects.tables.starts[1:4], atlas.side)
                gl.glUniform2i(at("layer_range"), lowest, lowest + len(self.frames.layers) - 1)
                gl.glUniform4f(at("camera"), *view.shift, *view.turn)
                gl.glUniform4f(at("sizes"), *view.size, *area[2:])
                gl.glUniform1i(at("snap"), view.snap)
                pyglet_link.draw_instances(len(rows))

    def _enlarge_pages(self) -> bool:
        """Start the atlas again with large pages. False if it has them already."""
        objects = self.objects
        if are_small := objects.atlas.side != self._large:
            delete(gl.glDeleteTextures, *objects.atlas.banks)
            objects.atlas = TextureAtlas(self._large)
            objects.tables.forget()
            self.frames = FrameTable(objects.atlas)
        return are_small


def check_picture(size: tuple[int, int]) -> None:
    """Raise `RenderError` if the current context cannot draw a picture of `size`."""
    most = min(*integers(gl.GL_MAX_TEXTURE_SIZE), *integers(gl.GL_MAX_VIEWPORT_DIMS, 2))
    if max(size) > most:
        raise RenderError(f"a picture of {size[0]}x{size[1]} is past this GPU's limit of {most} a side")
    built_in(Material())
