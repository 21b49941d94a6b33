// Colours are premultiplied, so one blend function serves every mode: additive light is colour with no alpha.
// SHADED adds the blend modes, the flash, linear filtering, and images that are in several pieces.

uniform sampler2DArray pages;

flat in vec4 tint;
out vec4 result;

#if SHADED
uniform sampler2D tables;
uniform ivec4 starts;  // z is where the pieces start in `tables`, and w is a page's side

in vec2 in_cell;
flat in vec4 cell_place;
flat in vec4 flash_color;
flat in vec2 cell_size;
flat in ivec3 mode;

void main() {
    // The quad is a 128th of a pixel down and to the right, which would blur a filtered one.
    vec2 back = (dFdx(in_cell) - dFdy(in_cell)) * (float(mode.z) / 128.0);
    vec2 at = clamp(in_cell + back, vec2(0.5), cell_size - 0.5);
    vec3 place = cell_place.xyz;
    if (cell_place.w != 0.0) {
        ivec2 piece = ivec2(clamp(at - 1.0, vec2(0), cell_size - 2.5)) / (starts.w - 2);
        int index = starts.z + int(cell_place.x) + piece.y * int(cell_place.w) + piece.x;
        place = texelFetch(tables, ivec2(index & 2047, index >> 11), 0).xyz;
    }
    vec4 art = mode.z == 1
        ? textureLod(pages, vec3((at + place.xy) / float(starts.w), place.z), 0.0)
        : texelFetch(pages, ivec3(ivec2(at) + ivec2(place.xy), place.z), 0);
    if (mode.x == BLEND_OPAQUE || mode.x == BLEND_CUTOUT) {
        bool solid = mode.x == BLEND_OPAQUE || art.a * 255.0 + 0.5 >= float(mode.y);
        art = solid ? vec4(min(art.rgb / max(art.a, 1e-6), 1.0), 1) : vec4(0);
    }
    result = art * tint;
    result.rgb = mix(result.rgb, flash_color.rgb * result.a, flash_color.a);
    if (mode.x == BLEND_ADDITIVE) result.a = 0.0;
}
#else
in vec2 on_page;
flat in int page;

void main() {
    result = texelFetch(pages, ivec3(on_page, page), 0) * tint;
}
#endif
