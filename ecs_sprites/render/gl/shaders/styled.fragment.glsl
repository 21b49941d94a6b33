// The art of sized, outlined and smooth sprites, and of shapes. Software: styled.h.

flat in ivec3 kind;
flat in vec4 extent;
flat in vec4 borders;
flat in vec4 to_cell;
flat in vec2 spread;
flat in vec4 outline_color;

// The place on the frame that shows at a place within the size. Borders shrink only if they don't fit.
vec2 on_frame(vec2 at) {
    vec2 size = extent.xy, side = extent.zw, low = borders.xy, high = borders.zw;
    vec2 grow = max((low + high) / size, 1.0), middle = side - low - high;
    vec2 rate = middle / max(size - low - high, 1e-6);
    vec2 along = kind.z != 0 ? mod(at - low, max(middle, 1.0)) : (at - low) * rate;
    vec2 first = at * grow, last = side - (size - at) * grow;
    along = min(max(low + along, low + 0.5), side - high - 0.5);
    along = mix(along, last, greaterThan(last, side - high));
    return mix(along, first, lessThan(first, low));
}

vec4 sized_art(vec2 at) {
    vec2 centre = on_frame(at) * to_cell.xy + to_cell.zw;
    int samples = spread == vec2(0) ? 1 : 4;
    vec4 sum = vec4(0);
    for (int n = 0; n < samples; n++) sum += from_cell(centre + spread * vec2((n & 1) * 2 - 1, (n & 2) - 1));
    bool is_out = any(lessThan(at, vec2(0))) || any(greaterThan(at, extent.xy));
    return is_out && outline_color.a > 0.0 ? vec4(0) : sum / float(samples);
}

// How far outside the shape a place is. For an ellipse, this is close only near its edge.
float beyond_shape(vec2 at) {
    vec2 half_size = extent.xy * 0.5, from_centre = max(abs(at - half_size), 1e-4);
    if (kind.y == SHAPE_CIRCLE) {
        float share = length(from_centre / half_size);
        return share * (share - 1.0) / length(from_centre / (half_size * half_size));
    }
    float radius = clamp(borders.x, 0.0, min(half_size.x, half_size.y));
    vec2 past = from_centre - half_size + radius;
    return length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - radius;
}

float covered(float beyond) {
    return mode.z == 1 ? clamp(0.5 - beyond * borders.z, 0.0, 1.0) : float(beyond <= 0.0);
}

// `edge` is the outline, which the tint and the flash leave alone.
vec4 styled_art(vec2 at, out vec4 edge) {
    edge = vec4(0);
    if (kind.x == 0) return from_cell(at);
    bool is_outlined = outline_color.a > 0.0;
    if (kind.y != 0) {
        bool is_quad = mode.z == 0 && kind.y != SHAPE_CIRCLE && !(borders.x > 0.0);
        float beyond = beyond_shape(at), outer = is_quad ? 1.0 : covered(beyond);
        float inner = covered(beyond + (borders.y > 0.0 ? borders.y : 1.0));
        edge = outline_color * (outer - inner);
        return vec4(is_outlined ? inner : borders.y > 0.0 ? outer - inner : outer);
    }
    vec4 art = vec4(0);
    float most = 0.0;
    for (int n = is_outlined ? 0 : 8; n < 9; n++) {  // the place itself comes last
        art = sized_art(at + vec2((n + 2) % 3 - 1, (n / 3 + 2) % 3 - 1));
        most = max(most, art.a);
    }
    edge = outline_color * (most - art.a);
    return art;
}
