// Colours are premultiplied, so one blend function serves every mode: additive light is colour with no alpha.
// SHADED adds the blend modes, the flash, linear filtering, and images that are in several pieces.
// STYLED adds styled.fragment.glsl, and a second output: how much of each channel behind is hidden.

uniform sampler2DArray pages;

// BANKS is the number of further textures that hold the later pages. GLSL 3.30 indexes them only by constants,
// so glsl.py writes EACH_BANK: a BANK for each, from the last.
#if BANKS
uniform sampler2DArray banks[BANKS];
uniform int bank_starts[BANKS];
#endif
#define BANK(n, READ) if (page >= bank_starts[n]) return READ(banks[n], page - bank_starts[n]);
#define NEAREST(bank, layer) texelFetch(bank, ivec3(at, layer), 0)
#define LINEAR(bank, layer) textureLod(bank, vec3(at, layer), 0.0)

vec4 texel(ivec2 at, int page) {
    EACH_BANK(NEAREST)
    return NEAREST(pages, page);
}

vec4 filtered(vec2 at, int page) {
    EACH_BANK(LINEAR)
    return LINEAR(pages, page);
}

flat in vec4 tint;
#if STYLED
layout(location = 0, index = 0) out vec4 result;
layout(location = 0, index = 1) out vec4 hidden;
vec4 styled_art(vec2 at, out vec4 edge);
#else
out vec4 result;
#endif

#if SHADED
uniform sampler2D tables;
uniform ivec4 starts;  // z is where the pieces start in `tables`, and w is a page's side

in vec2 in_cell;
flat in vec4 cell_place;
flat in vec4 flash_color;
flat in vec2 cell_size;
flat in ivec3 mode;

#if USER
vec4 with_material(vec4 plain, vec2 at);  // in material.glsl
#endif

vec4 from_cell(vec2 at) {
    at = clamp(at, vec2(0.5), cell_size - 0.5);
    vec3 place = cell_place.xyz;
    if (cell_place.w != 0.0) {
        ivec2 piece = ivec2(clamp(at - 1.0, vec2(0), cell_size - 2.5)) / (starts.w - 2);
        int index = starts.z + int(cell_place.x) + piece.y * int(cell_place.w) + piece.x;
        place = texelFetch(tables, ivec2(index & 2047, index >> 11), 0).xyz;
    }
    return mode.z == 1
        ? filtered((at + place.xy) / float(starts.w), int(place.z))
        : texel(ivec2(at) + ivec2(place.xy), int(place.z));
}

void main() {
    // The quad is half a step of the grid down and to the right, which would blur a filtered one.
    vec2 back = (dFdx(in_cell) - dFdy(in_cell)) * (float(mode.z) / (2.0 * GRID));
#if STYLED
    vec4 edge, art = styled_art(in_cell + back, edge);
#else
    vec4 art = from_cell(in_cell + back);
#endif
#if USER
    art = with_material(art, in_cell + back);
#endif
    if (mode.x == BLEND_OPAQUE || mode.x == BLEND_CUTOUT) {
        bool solid = mode.x == BLEND_OPAQUE || art.a * 255.0 + 0.5 >= float(mode.y);
        art = solid ? vec4(min(art.rgb / max(art.a, 1e-6), 1.0), 1) : vec4(0);
    }
    result = art * tint;
    result.rgb = mix(result.rgb, flash_color.rgb * result.a, flash_color.a);
#if STYLED
    result += edge * tint.a;
#endif
    if (mode.x == BLEND_ADDITIVE) result.a = 0.0;
#if STYLED
    hidden = mode.x == BLEND_SCREEN ? result : vec4(result.a);
    if (mode.x == BLEND_MULTIPLY) {
        hidden -= result;
        result = vec4(0);
    }
#endif
}
#else
in vec2 on_page;
flat in int page;

void main() {
    result = texel(ivec2(on_page), page) * tint;
}
#endif
