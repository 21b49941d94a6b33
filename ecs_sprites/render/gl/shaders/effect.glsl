// Fills `area` with what the user's `shade` makes of a picture.

#if VERTEX
void main() {
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0, 1);
}
#else
uniform sampler2D picture;
uniform ivec4 area;
uniform vec2 logical_size;
out vec4 result;

vec4 art(vec2 uv) {
    vec4 found = textureLod(picture, vec2(uv.x, 1.0 - uv.y), 0.0);
    float alpha = max(max(found.r, found.g), max(found.b, found.a));  // additive light has none of its own
    return vec4(found.rgb / max(alpha, 1e-6), alpha);
}

void main() {
    size = logical_size;
    vec2 at = (gl_FragCoord.xy - vec2(area.xy)) / vec2(area.zw);
    vec4 chosen = clamp(shade(vec2(at.x, 1.0 - at.y)), 0.0, 1.0);
    result = vec4(chosen.rgb * chosen.a, chosen.a);
}
#endif
