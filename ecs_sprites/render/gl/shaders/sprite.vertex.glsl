// One instance is one sprite; its four corners come from gl_VertexID. quads.pxd does the same in software.
// SHAPED adds rotation, matrices, anchors and crops. SHADED adds what the fragment shader's SHADED needs.
// STYLED adds sizes, shapes, outlines and the smooth filter, which are in styled.vertex.glsl.
// glsl.py declares the inputs, and a macro for each field that is packed in `style`.

uniform sampler2D tables;
uniform ivec4 starts;       // of the sprites, the layers and the pieces in `tables`; the frames come first
uniform ivec2 layer_range;  // the lowest and highest layer in `tables`
uniform vec4 camera;        // its shift; the cosine and sine of its rotation, times its zoom
uniform vec4 sizes;         // the view in logical pixels, and in the framebuffer's
uniform bool snap;

flat out vec4 tint;
#if SHADED
out vec2 in_cell;
flat out vec4 cell_place;
flat out vec4 flash_color;
flat out vec2 cell_size;
flat out ivec3 mode;  // blend, cutoff, and 1 for linear filtering
#else
out vec2 on_page;
flat out int page;
#endif

vec4 row(int index) {
    return texelFetch(tables, ivec2(index & 2047, index >> 11), 0);
}

// isnan and isinf are always false in drivers that compile with fast math.
bool is_nan(vec4 x) {
    return any(greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)));
}

bool is_finite(vec2 x) {
    return all(lessThan(floatBitsToUint(x) & 0x7fffffffu, uvec2(0x7f800000u)));
}

#if STYLED
bool restyle(vec4 known, int record, float zoom, inout vec4 box, inout vec4 shape, inout vec4 place);
#endif

#if USER
void widen(vec2 cell_origin, vec2 frame_size, inout vec4 box);  // in material.glsl
#endif

void main() {
    vec4 known = row(starts.x + ((sprite << 1) ^ (sprite >> 31)));
    int record = 4 * (int(known.x) + clamp(frame, 0, int(known.y - known.x)));
    vec4 trimmed = row(record), shape = row(record + 1), place = row(record + 2);
    vec4 box = trimmed;
    tint = vec4(color.rgb * color.a, color.a);

    int number = (LAYER ^ 32768) - 32768;
    vec4 layer = row(starts.y + clamp(number, layer_range.x, layer_range.y) - layer_range.x);
    bool on_screen = layer.z != 0.0 || (style >> 31u) != 0u;
    vec2 shift = on_screen ? vec2(0) : camera.xy * layer.xy;
    vec2 view = on_screen ? vec2(1, 0) : camera.zw;

#if SHADED
    mode = ivec3(BLEND, CUTOFF, FILTER == FILTER_NONE ? int(known.z) : int(FILTER == FILTER_LINEAR));
    if (mode.z == 1) box = clamp(box + vec4(-1, -1, 1, 1), vec4(0), shape.zwzw);
    if (BLEND == BLEND_OPAQUE || (BLEND == BLEND_CUTOUT && CUTOFF == 0)) box = vec4(0, 0, shape.zw);
#endif
    vec2 cell_origin = trimmed.xy - 1.0;
#if SHADED
    cell_size = trimmed.zw - trimmed.xy + 2.0;
#endif
#if STYLED
    if (restyle(known, record, length(view), box, shape, place)) cell_origin = vec2(0);
#endif
#if USER
    widen(cell_origin, shape.zw, box);
#endif
    vec2 pivot = shape.xy;
#if SHAPED
    if (anchor.z != 0.0) pivot = anchor.z == 1.0 ? anchor.xy * shape.zw : anchor.xy;
    if (!is_nan(crop)) box = vec4(max(box.xy, crop.xy), min(box.zw, crop.xy + crop.zw));
#endif

    vec2 corner = vec2((gl_VertexID & 1) == 0 ? box.x : box.z, gl_VertexID < 2 ? box.y : box.w);
    vec2 flips = 1.0 - 2.0 * vec2(FLIP_X, FLIP_Y);
    vec2 local = (corner - pivot) * flips * scale;
#if SHAPED
    // Whole quarter turns are made by swapping, since a GPU's sine of 90 degrees need not be 1.
    float quarters = floor(rotation / 90.0 + 0.5), rest = radians(rotation - quarters * 90.0);
    vec2 turn = rest == 0.0 ? vec2(1, 0) : vec2(cos(rest), sin(rest));
    int quarter = int(mod(quarters, 4.0));
    if ((quarter & 1) != 0) turn = vec2(-turn.y, turn.x);
    if ((quarter & 2) != 0) turn = -turn;
    if (!is_finite(vec2(rotation))) box = vec4(0);
    local = vec2(local.x * turn.x - local.y * turn.y, local.x * turn.y + local.y * turn.x);
    local = vec2(dot(matrix_x, vec3(local, 1)), dot(matrix_y, vec3(local, 1)));
#endif

    // The corner is placed in the world first, so that neighbouring tiles get the very same one.
    vec2 world = (snap ? floor(position + 0.5) : position) + local;
    vec2 seen = world - ((snap ? floor(shift + 0.5) : shift) + sizes.xy * 0.5);
    seen = vec2(view.x * seen.x + view.y * seen.y, view.x * seen.y - view.y * seen.x);
    vec2 pixel = seen * (sizes.zw / sizes.xy) + sizes.zw * 0.5;
    // On odd 128ths no edge meets a pixel's centre, where rounding would double or drop a line of texels.
    // GRID is 64, or less where the driver keeps fewer than 7 binary places of a position.
    pixel = (floor(pixel * GRID + 0.5) + 0.5) / GRID;

    bool drawn = VISIBLE != 0 && box.z > box.x && box.w > box.y;
    drawn = drawn && is_finite(pixel);
    gl_Position = drawn ? vec4((pixel / sizes.zw * 2.0 - 1.0) * vec2(1, -1), 0, 1) : vec4(2, 2, 0, 1);

#if SHADED
    in_cell = corner - cell_origin;
    cell_place = place;
    flash_color = flash;
#else
    on_page = corner - cell_origin + place.xy;
    page = int(place.z);
#endif
}
