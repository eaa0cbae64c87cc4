// Passes that fill their viewport from one texture.

@group(0) @binding(0) var source: texture_2d<f32>;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Point {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Point(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

@fragment
fn copy(point: Point) -> @location(0) vec4f {
    return textureLoad(source, vec2u(point.uv * vec2f(textureDimensions(source))), 0);
}

@fragment
fn halve(point: Point) -> @location(0) vec4f {
    return mean(floor(point.clip.xy), false);
}

// The colours of what cannot be seen must not seep in.
@fragment
fn halve_by_alpha(point: Point) -> @location(0) vec4f {
    return mean(floor(point.clip.xy), true);
}

// Of an odd size, a texel of the next level covers parts of three.
fn mean(texel: vec2f, by_alpha: bool) -> vec4f {
    let size = textureDimensions(source);
    let span = vec2f(size) / vec2f(max(size / 2u, vec2u(1u)));
    let low = texel * span;
    var color = vec4f();
    var alpha = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let at = floor(low) + vec2f(f32(tap % 3), f32(tap / 3));
        let covered = saturate(min(at + 1.0, low + span) - max(at, low)) / span;
        let found = textureLoad(source, min(vec2u(at), size - 1u), 0);
        let share = covered.x * covered.y;
        color += vec4f(found.rgb, 1.0) * share * select(1.0, found.a + 1e-4, by_alpha);
        alpha += found.a * share;
    }
    return vec4f(color.rgb / color.a, alpha);
}
