"""What pyglet_link.py takes for granted about pyglet."""

import ctypes

import numpy as np
import pytest

from ecs_sprites.render.passes import Material


@pytest.fixture
def link(gl):
    from ecs_sprites.render.gl import pyglet_link

    return pyglet_link


def attribute(gl, location, name):
    value = gl.GLint()
    gl.glGetVertexAttribiv(location, getattr(gl, f"GL_VERTEX_ATTRIB_ARRAY_{name}"), value)
    return value.value


def test_a_domain_has_a_buffer_for_each_attribute_and_keeps_it_as_the_list_grows(gl, link):
    from pyglet.graphics.vertexdomain import VertexList

    rows = link.VertexRows()
    assert rows.reserve(1000)
    assert isinstance(rows.vertex_list, VertexList)
    assert (rows.vertex_list.start, rows.vertex_list.count) == (0, 1024)
    rows.write("frame", 998, np.array([7, 8], np.int32))
    rows.share("color", bytes(4))
    gl.glBindVertexArray(rows.vertex_array)
    rows.start_at(0)
    frame, color = map(list(link.ATTRIBUTES).index, ("frame", "color"))
    names = ("ENABLED", "INTEGER", "NORMALIZED", "SIZE")
    assert [attribute(gl, frame, name) for name in (*names, "DIVISOR")] == [1, 1, 0, 1, 1]
    assert [attribute(gl, color, name) for name in names] == [1, 0, 1, 4]
    assert attribute(gl, color, "DIVISOR") > 10**8
    stored = (ctypes.c_int * 2)()
    gl.glBindBuffer(gl.GL_ARRAY_BUFFER, attribute(gl, frame, "BUFFER_BINDING"))
    gl.glGetBufferSubData(gl.GL_ARRAY_BUFFER, 998 * 4, 8, stored)
    assert stored[:] == [7, 8]
    buffer = attribute(gl, frame, "BUFFER_BINDING")
    rows.free(own_context=True)
    assert not gl.glIsBuffer(buffer)
    assert not gl.glIsVertexArray(rows.vertex_array)


def test_our_functions_skip_the_error_check_and_pyglets_keep_theirs(gl, link):
    link.gl.glBindBuffer(0, 0)
    assert gl.glGetError() == gl.GL_INVALID_ENUM
    with pytest.raises(gl.GLException):
        gl.glBindBuffer(0, 0)


@pytest.mark.parametrize("stages", [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0), (1, 1, 1)])
def test_each_variant_links_once_with_its_attributes_in_their_places(gl, link, stages):
    from ecs_sprites.render.gl.programs import built_in

    shaped, shaded, styled = map(bool, stages)
    program, uniform, *_ = built_in(Material(shaped, shaded, styled))
    assert built_in(Material(shaped, shaded, styled)).id == program
    assert min(map(uniform, ["pages", "tables", "starts", "layer_range", "camera", "sizes", "snap"])) >= 0
    for location, name in enumerate(link.ATTRIBUTES):
        is_used = name in ("position", "sprite", "frame", "style", "color", "scale") or (
            {"flash": shaded, "style1": shaded, "outline": styled, "form": styled}.get(name, shaped)
        )
        assert gl.glGetAttribLocation(program, name.encode()) == (location if is_used else -1)
