// Fills `area` with a colour, or with a picture of its size times a light map that is stretched to fit.

#if VERTEX
void main() {
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0, 1);
}
#else
uniform sampler2D composite;
uniform sampler2D light;
uniform ivec4 area;
uniform vec4 color;  // its alpha is negative for a picture
out vec4 result;

void main() {
    result = color;
    if (color.a < 0.0) {
        ivec2 at = ivec2(gl_FragCoord.xy) - area.xy, from_top = ivec2(at.x, area.w - 1 - at.y);
        result = texelFetch(composite, at, 0);
        result.rgb *= texelFetch(light, (2 * from_top + 1) * textureSize(light, 0) / (2 * area.zw), 0).rgb;
        result = min(result, 1.0);
    }
}
#endif
