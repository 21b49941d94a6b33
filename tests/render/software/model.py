"""A slow rasteriser to check the compiled one by. It draws every row, a line at a time."""

import numpy as np

from ecs_sprites import SpriteRef
from ecs_sprites.render.attributes import ATTRIBUTES, ON_SCREEN, STYLE_BITS
from ecs_sprites.render.frames import slot

F = np.float32
NUDGE = 1 / 128


def rows_of(back_end):
    for number in range(back_end.scene.rows.count):
        row = {}
        for name, items in back_end.rows.items.items():
            row[name] = items[number % len(items) :][:1].view(ATTRIBUTES[name].dtype)
        for field, bit in STYLE_BITS.items():
            row[field.keyword] = int(row[f"style{bit // 32 or ''}"][0]) >> bit % 32 & (1 << field.bits) - 1
        row["blend"], row["filter"] = (
            SpriteRef.blend.choices[row["blend"]],
            SpriteRef.filter.choices[row["filter"]],
        )
        yield row


def rounded(values):
    return np.floor(values + F(0.5))


def corners(row, box, pivot, table, view, size):
    """x and y in the picture of the art's top left, top right, bottom left and bottom right."""
    x = (box[[0, 2, 0, 2]] - pivot[0]) * row["scale"][0] * (-1) ** row["flip_x"]
    y = (box[[1, 1, 3, 3]] - pivot[1]) * row["scale"][1] * (-1) ** row["flip_y"]
    cos, sin = (F(np.round(each(np.radians(float(row["rotation"][0]))), 12)) for each in (np.cos, np.sin))
    x, y = x * cos - y * sin, x * sin + y * cos
    points = np.array([a * x + b * y + c for a, b, c in (row["matrix_x"], row["matrix_y"])])
    number = int(np.uint16(row["layer"]).view(np.int16)) - table.lowest_layer
    layer = table.layers.take(number, axis=0, mode="clip").astype(F)
    moves = not (layer[2] or row["style"][0] & ON_SCREEN)
    position, shift, logical = row["position"], F(view.shift) * layer[:2] * moves, F(view.size)
    if view.snap:
        position, shift = rounded(position), rounded(shift)
    x, y = position[:, None] + points - (shift + logical / 2)[:, None]
    cos, sin = F(view.turn if moves else (1, 0))
    points = np.array([cos * x + sin * y, cos * y - sin * x]) * (F(size) / logical)[:, None]
    return (rounded((points + F(size)[:, None] / 2) * 64) / 64 + F(NUDGE)).astype(float)


def lines(x, y, box, back, size):
    """Each line that a quad covers: its number, its columns, and their places in the cell."""
    left, right = np.clip(np.ceil(F([x.min(), x.max()]) - 0.5), 0, size[0]).astype(int)
    top, bottom = np.clip(np.ceil(F([y.min(), y.max()]) - 0.5), 0, size[1]).astype(int)
    (ux, vx), (uy, vy), (wide, tall) = x[1:3] - x[0], y[1:3] - y[0], box[2:] - box[:2]
    area = ux * vy - uy * vx
    for line in range(top, bottom if area else top):
        centre = line + 0.5
        down = centre + back - y[0]
        if vx == uy == 0 and (right - left) * (bottom - top) > 64 * 64:
            columns = np.arange(left, right)
            u = box[0] + (columns + 0.5 + back - x[0]) * (wide / ux)
            yield line, columns, F(u), F(box[1] + down * (tall / vy))
            continue
        crossings = [
            (x[a] * (y[b] - centre) + x[b] * (centre - y[a])) / (y[b] - y[a])
            for a, b in ((0, 1), (1, 3), (3, 2), (2, 0))
            if (y[a] < centre) != (y[b] < centre)
        ]
        first, end = np.clip(np.ceil(np.array([min(crossings), max(crossings)]) - 0.5), left, right).astype(
            int
        )
        across, along = first + 0.5 + back - x[0], np.arange(end - first, dtype=F)
        u = F(box[0] + (across * vy - down * vx) * (wide / area)) + along * F(vy * (wide / area))
        v = F(box[1] + (down * ux - across * uy) * (tall / area)) + along * F(-uy * (tall / area))
        yield line, np.arange(first, end), u, v


def sample(cell, u, v, linear):
    u, v = np.broadcast_arrays(np.clip(u, 0.5, cell.shape[1] - 0.5), np.clip(v, 0.5, cell.shape[0] - 0.5))
    if not linear:
        return cell[v.astype(int), u.astype(int)]
    (across, x), (down, y) = np.modf(u - 0.5), np.modf(v - 0.5)
    x, y, cell = x.astype(int), y.astype(int), np.pad(cell, ((0, 1), (0, 1), (0, 0)))

    def mix(first, second, share):
        share = rounded(share * 256).astype(int)[:, None]
        return (first * (256 - share) + second * share + 128) // 256

    return mix(mix(cell[y, x], cell[y, x + 1], across), mix(cell[y + 1, x], cell[y + 1, x + 1], across), down)


def shade(texels, row):
    color, alpha = F(texels[:, :3]), F(texels[:, 3:])
    if row["blend"] in ("opaque", "cutout"):
        solid = alpha >= (row["cutoff"] if row["blend"] == "cutout" else 0)
        color, alpha = color * (solid * (255 / np.maximum(alpha, 1))), solid * 255.0
    tint, flash = row["color"] / F(255), row["flash"] / F(255)
    color, alpha = color * (tint[:3] * tint[3]), alpha * tint[3]
    color += (flash[:3] * alpha - color) * flash[3]
    return np.hstack([color + 0.5, alpha + 0.5]).astype(int)


def draw(back_end, size, background, min_alpha):
    """The premultiplied picture, and for each pixel the last row that has `min_alpha` there."""
    table, view = back_end.frames, back_end.scene.view
    clear = [*(round(channel * background[3] / 255) for channel in background[:3]), background[3]]
    picture, tops = np.full((size[1], size[0], 4), clear), np.full(size[::-1], -1)
    for number, row in enumerate(rows_of(back_end)):
        first, last, smooth, _ = table.sprites[slot(int(row["sprite"][0]))].astype(int)
        trimmed, shape, place, _ = table.frames[np.clip(first + row["frame"][0], first, last)]
        trimmed, shape, (start, width, height, _) = F(trimmed), F(shape), place.astype(int)
        linear = bool(smooth) if row["filter"] is None else row["filter"] == "linear"
        whole = row["blend"] == "opaque" or (row["blend"] == "cutout" and row["cutoff"] == 0)
        box = np.clip(trimmed + F([-1, -1, 1, 1]) * (np.inf if whole else linear), 0, shape[[2, 3, 2, 3]])
        if not np.isnan(crop := row["crop"]).any():
            box = np.hstack([np.maximum(box[:2], crop[:2]), np.minimum(box[2:], crop[:2] + crop[2:])])
        pivot = (shape[:2], row["anchor"][:2] * shape[2:], row["anchor"][:2])[int(row["anchor"][2])]
        x, y = corners(row, box, pivot, table, view, size)
        if not (row["visible"] and (box[2:] > box[:2]).all() and np.isfinite([x, y]).all()):
            continue
        cell = back_end.texels.words[start : start + width * height].view(np.uint8).reshape(height, width, 4)
        for line, columns, u, v in lines(x, y, box - (trimmed[[0, 1, 0, 1]] - 1), NUDGE * linear, size):
            colors = shade(sample(cell, u, v, linear), row)
            tops[line, columns[colors[:, 3] >= min_alpha]] = number
            colors[:, 3] *= row["blend"] != "additive"
            under = (picture[line, columns] * (255 - colors[:, 3:]) + 127) // 255
            picture[line, columns] = np.minimum(colors + under, 255)
    return picture, tops
