// A material: each sprite takes its own hue, and a bright band sweeps down it.
in float hue;

vec4 shade(vec2 uv) {
    vec4 color = art(uv);
    vec3 rainbow = 0.5 + 0.5 * cos(6.2832 * (hue - vec3(0, 1, 2) / 3.0));
    float bright = dot(color.rgb, vec3(0.3, 0.5, 0.2));
    float band = smoothstep(0.85, 1.0, sin(time * 3.0 + hue * 9.0 - (uv.x + uv.y) * 3.0));
    return vec4(mix(rainbow * bright * 1.6, vec3(1), pow(bright, 5.0)) + band * 0.4, color.a);
}
