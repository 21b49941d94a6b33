// A styled row's quad covers its whole size, and `in_cell` is then a place within that. Software: quads.pxd.

flat out ivec3 kind;  // 1 if the row is styled, its shape, and 1 if it is tiled
flat out vec4 extent;  // its size, and its frame's
flat out vec4 borders;  // of a nine-slice; for a shape, its corner radius, line width and pixels to a unit
flat out vec4 to_cell;  // a factor and a shift, from the frame
flat out vec2 spread;  // of the smooth filter's four samples, in texels
flat out vec4 outline_color;

bool restyle(vec4 known, int record, float zoom, inout vec4 box, inout vec4 shape, inout vec4 place) {
    bvec2 is_own = greaterThan(floatBitsToUint(form.xy) & 0x7fffffffu, uvec2(0x7f800000u));  // NaN
    int filtering = FILTER != FILTER_NONE ? FILTER : int(known.z) + 1;
    kind = ivec3(!all(is_own) || SHAPE != 0 || outline.a > 0.0 || filtering == FILTER_SMOOTH, SHAPE, TILED);
    extent = borders = to_cell = outline_color = vec4(0);
    spread = vec2(0);
    if (kind.x == 0) return false;

    vec2 size = mix(form.xy, shape.zw, is_own), own = max(shape.zw, 1.0);
    float area = abs(matrix_x.x * matrix_y.y - matrix_x.y * matrix_y.x);
    zoom *= min(sizes.z / sizes.x, sizes.w / sizes.y);
    vec2 density = abs(scale) * (sqrt(area) * zoom), margin = vec2(0);
    float line_width = form.w;
    if (SHAPE != 0 && zoom < 1.0) {  // zooming out makes no shape, and no edge, thinner than a pixel
        size = max(size, min(size / zoom, 1.0 / max(density, 1e-20)));
        if (!(line_width > 0.0) && outline.a > 0.0) line_width = 1.0;
        line_width = max(line_width, min(line_width / zoom, inversesqrt(max(density.x * density.y, 1e-30))));
    }
    extent = vec4(size, shape.zw);
    outline_color = vec4(outline.rgb * outline.a, outline.a);
    if (SHAPE != 0) {
        bool is_curved = SHAPE == SHAPE_CIRCLE || form.z > 0.0;
        mode.z = int(FILTER == FILTER_NONE ? is_curved : FILTER != FILTER_NEAREST);
        borders = vec4(form.z, line_width, sqrt(density.x * density.y), 0);
        if (mode.z == 1) margin = 1.0 / max(density, 1e-6);
    } else {
        mode.z = int(filtering != FILTER_NEAREST);
        borders = row(record + 3);
        margin = vec2(outline.a > 0.0);
        if (filtering == FILTER_SMOOTH) {
            vec2 texels = (TILED != 0 || borders != vec4(0) ? vec2(1) : own / size) / density, side = own;
            int level = 0, count = int(known.y - known.x) + 1;
            for (; max(texels.x, texels.y) > 1.99 && max(side.x, side.y) > 1.0 && known.w > 0.0; level++) {
                texels *= 0.5;
                side = ceil(side * 0.5);
            }
            if (level > 0) record += 4 * (int(known.w - known.x) + (level - 1) * count);
            spread = clamp(texels - 1.0, 0.0, 1.0) * 0.5;
        }
        vec4 trimmed = row(record);
        to_cell = vec4(row(record + 1).zw / own, 1.0 - trimmed.xy);
        cell_size = trimmed.zw - trimmed.xy + 2.0;
        place = row(record + 2);
    }
    bool shows = size.x > 0.0 && size.y > 0.0 && (SHAPE != 0 || (shape.z > 0.0 && shape.w > 0.0));
    box = shows ? vec4(-margin, size + margin) : vec4(0);
    shape = vec4(SHAPE == SHAPE_LINE ? vec2(0, size.y * 0.5) : shape.xy * size / own, size);
    return true;
}
