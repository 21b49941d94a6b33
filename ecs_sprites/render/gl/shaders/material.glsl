// Follows the sprites' fragment shader, and joins it to the user's `shade`.

uniform sampler2D row_inputs;
uniform int row_width;  // texels for each row, of which the first says whether it has the material

#if VERTEX
flat out int row_start;
flat out vec4 uv_box;

// A material may paint any of the frame, and not only what was left after trimming.
void widen(vec2 cell_origin, vec2 frame_size, inout vec4 box) {
    row_start = gl_InstanceID * row_width;
    uv_box = vec4(cell_origin, frame_size);
    if (texelFetch(row_inputs, ivec2(row_start & 2047, row_start >> 11), 0).x != 0.0)
        box = vec4(min(box.xy, 0.0), max(box.zw, frame_size));
}
#else
flat in int row_start;
flat in vec4 uv_box;

vec4 row_input(int number) {
    return texelFetch(row_inputs, ivec2((row_start + number) & 2047, (row_start + number) >> 11), 0);
}

vec4 art(vec2 uv) {
    vec2 at = uv * uv_box.zw - uv_box.xy;
#if STYLED
    vec4 edge, found = styled_art(at, edge);
#else
    vec4 found = from_cell(at);
#endif
    bool is_outside = any(lessThan(uv, vec2(0))) || any(greaterThan(uv, vec2(1)));
    return is_outside ? vec4(0) : vec4(found.rgb / max(found.a, 1e-6), found.a);
}

vec4 with_material(vec4 plain, vec2 at) {
    if (row_input(0).x == 0.0) return plain;
    size = uv_box.zw;
    READ_INPUTS
    vec4 chosen = clamp(shade((at + uv_box.xy) / uv_box.zw), 0.0, 1.0);
    return vec4(chosen.rgb * chosen.a, chosen.a);
}
#endif
