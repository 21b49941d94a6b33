// One instance is one light, which is added to the light map. kernels/lighting.h does the same.

uniform sampler2D lights;  // two texels each: x, y and radius; and a colour
uniform vec2 size;

#if VERTEX
flat out vec3 place;
flat out vec3 color;

void main() {
    ivec2 at = ivec2(2 * gl_InstanceID & 2047, gl_InstanceID >> 10);
    place = texelFetch(lights, at, 0).xyz;
    color = texelFetch(lights, at + ivec2(1, 0), 0).rgb;
    vec2 corner = place.xy + (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * place.z;
    gl_Position = vec4(clamp(corner / size, 0.0, 1.0) * 2.0 - 1.0, 0, 1);  // so the first line is the top one
}
#else
flat in vec3 place;
flat in vec3 color;
out vec4 result;

void main() {
    vec2 away = (gl_FragCoord.xy - place.xy) / place.z;
    float share = max(1.0 - dot(away, away), 0.0);
    result = vec4(color * share * share, 0);
}
#endif
