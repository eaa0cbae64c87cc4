// Adds lamps to a light map. light_arrays.py has their columns, and shadows.py makes `shadows`.

const TAU = 6.283185307;
const SEARCHES = 6;
const SAMPLES = 12;
const BRIGHTEST = 1000.0; // Sums must fit half floats.

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f, // from the lamp
    @location(1) @interpolate(flat) color: vec4f, // and the falloff
    @location(2) @interpolate(flat) cone: vec4f, // aim, half cone, fade, and its shadow row or -1
    @location(3) @interpolate(flat) sizes: vec3f, // radius, softness, the nearest shadow's start
}

@group(0) @binding(0) var<uniform> clip_from_offset: vec4f;
@group(0) @binding(1) var<storage, read> shadows: array<f32>;

@vertex
fn vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) place: vec4f,
    @location(1) color: vec4f,
    @location(2) cone: vec4f,
    @location(3) more: vec4f,
) -> Point {
    let to_clip = mat2x2f(clip_from_offset.xy, clip_from_offset.zw);
    // The quad is cut to the view, or a vast light would lose all precision.
    let view = (abs(clip_from_offset.wy) + abs(clip_from_offset.zx)) / abs(determinant(to_clip));
    let unit = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let at = clamp(place.xy + unit * place.z, -view * 1.01, view * 1.01);
    return Point(vec4f(to_clip * at, 0.0, 1.0), at - place.xy, color, cone, vec3f(place.zw, more.x));
}

// `ray` may have a fraction, and may go round.
fn reach(row: i32, ray: f32) -> f32 {
    return shadows[row * RAYS + (i32(floor(ray)) & (RAYS - 1))];
}

// The share of the lamp that is seen from a point. Seen from the lamp's middle, the ray to its rim
// passes an occluder at an angle of `softness * (1 / occluder - 1 / distance)` from the point.
fn unshaded(point: Point, angle: f32, distance: f32, pixel: f32) -> f32 {
    let row = i32(point.cone.w);
    let rays = f32(RAYS) / TAU;
    let ray = (angle + TAU / 2.0) * rays;
    let softness = point.sizes.y;
    let least = max(0.5 * pixel / distance * rays, 0.5); // against jagged edges
    let widest = max(min(softness * (1.0 / point.sizes.z - 1.0 / distance), 0.4) * rays, least);
    // Each pixel takes its samples at other places, which hides the steps between them.
    let jitter = fract(52.9829189 * fract(dot(point.clip.xy, vec2f(0.06711056, 0.00583715))));
    var occluder = reach(row, ray);
    for (var at = 0; at < SEARCHES; at++) {
        let aside = (f32(at) + jitter) * 2.0 / f32(SEARCHES) - 1.0;
        occluder = min(occluder, reach(row, ray + widest * aside));
    }
    if occluder >= distance + pixel {
        return 1.0;
    }
    let width = max(min(softness * (1.0 / occluder - 1.0 / distance), 0.4) * rays, least);
    var seen = 0.0;
    var total = 0.0;
    for (var at = 0; at < SAMPLES; at++) {
        let aside = (f32(at) + jitter) * 2.0 / f32(SAMPLES) - 1.0;
        let weight = 1.0 - aside * aside;
        seen += weight * saturate((reach(row, ray + width * aside) - distance) / pixel + 0.5);
        total += weight;
    }
    return seen / total;
}

@fragment
fn fragment(point: Point) -> @location(0) vec4f {
    let pixel = length(dpdx(point.offset));
    let distance = length(point.offset);
    if distance >= point.sizes.x {
        return vec4f(0.0);
    }
    let angle = select(atan2(point.offset.y, point.offset.x), point.cone.x, distance == 0.0);
    let turns = (angle - point.cone.x) / TAU;
    let aside = abs(turns - round(turns)) * TAU;
    let inside = saturate((point.cone.y - aside) / max(point.cone.z, 1e-6));
    var share = pow(max(1.0 - distance / point.sizes.x, 1e-9), point.color.w);
    share *= inside * inside * (3.0 - 2.0 * inside);
    if point.cone.w >= 0.0 && share > 0.0 && distance > point.sizes.z - pixel {
        share *= unshaded(point, angle, max(distance, 1e-6), pixel);
    }
    return vec4f(min(point.color.rgb * share, vec3f(BRIGHTEST)), 0.0);
}
