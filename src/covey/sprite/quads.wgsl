// Draws the quads of core/quads.pxd. A material's own code comes before this, in one module, so
// all names but those that it may use have a prefix. Colours are linear, and premultiplied.

struct CoveyView {
    clip_from_offset: vec4f,
    origin: vec2f,
    shift: vec2f,
    half_size: vec2f, // of the viewport, in pixels
    time: f32,
    is_screen: u32,
    corner: vec2u, // of the viewport
    is_lit: u32,
    // These are 0 unless it keeps to whole pixels. Then `origin` is snapped, and `camera` is not.
    pixels_per_unit: vec2f,
    camera: vec2f,
}

struct CoveyLook {
    middle: vec2f,
    half_size: vec2f,
    data: vec2u,
    color: vec2u,
    shift: vec2f,
    flags: u32,
    style: u32,
}

struct CoveyPoint {
    @builtin(position) clip: vec4f,
    @location(0) unit: vec2f, // from -1 to 1 across the Look
    @location(1) world: vec2f,
    @location(2) @interpolate(flat) color: vec4f, // with straight alpha
    @location(3) @interpolate(flat) half_size: vec2f,
    @location(4) @interpolate(flat) data: vec2u,
    @location(5) @interpolate(flat) flags: u32,
}

@group(0) @binding(0) var<uniform> covey_view: CoveyView;
@group(0) @binding(1) var<storage, read> covey_placements: array<f32>;
@group(0) @binding(2) var<storage, read> covey_looks: array<CoveyLook>;
@group(0) @binding(3) var<storage, read> covey_parts: array<CoveyLook>;
@group(0) @binding(4) var<storage, read> covey_moving_along: array<u32>; // a bit for each axis
@group(0) @binding(5) var covey_light_map: texture_2d<f32>;
@group(1) @binding(0) var covey_page: texture_2d<f32>;

fn covey_color(packed: vec2u) -> vec4f {
    let given = vec4f(unpack2x16float(packed.x), unpack2x16float(packed.y));
    let curve = pow((given.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curve, given.rgb / 12.92, given.rgb <= vec3f(0.04045)), min(given.a, 1.0));
}

fn covey_placement(slot: u32, column: u32) -> vec2f {
    let at = (slot / 256u * 6u + column) * 256u + slot % 256u;
    return vec2f(covey_placements[at], covey_placements[at + 256u]);
}

// An anchor of the screen lies on a pixel's corner, so that an odd size does not blur sprites.
fn covey_shift(own: vec2f) -> vec2f {
    let half_size = covey_view.half_size * vec2f(1.0, -1.0);
    let corner = floor((2.0 * own * half_size + covey_view.half_size) + 0.01);
    let snapped = (corner - covey_view.half_size) / (2.0 * half_size);
    return select(own, snapped, covey_view.is_screen != 0u) * covey_view.shift;
}

// Halves go left and up, as they do for the edge of a quad.
fn covey_round(pixels: vec2f) -> vec2f {
    return floor(pixels + vec2f(0.49, 0.51));
}

fn covey_is_whole(pixels: vec2f) -> vec2<bool> {
    return abs(pixels - round(pixels)) < vec2f(0.002);
}

// Where a vertex goes in a view that keeps to whole pixels, from the viewport's lower left.
// The vertex lies `offset` from its entity, and the point that is put on a pixel's corner `pivot`.
//
// What stands still is rounded in the world, so that all of it scrolls as one picture. What moves
// with the camera would tremble that way, so it is rounded on the screen.
fn covey_snap(slot: u32, offset: vec2f, pivot: vec2f, snaps: vec2<bool>) -> vec2f {
    let view = covey_view;
    let scale = view.pixels_per_unit;
    let position = covey_placement(slot, 0u);
    let scrolls = 1.0 - covey_looks[slot].shift;
    let moves_along = (vec2(covey_moving_along[slot]) & vec2u(1u, 2u)) != vec2u(0u);
    let place = select(position, position - scrolls * view.camera, moves_along);
    let middle = select(vec2f(0.0), view.half_size, moves_along);
    let edge = covey_round(scale * scrolls * view.origin - view.half_size);
    let snapped = covey_round(scale * (place + pivot) + middle) + scale * (offset - pivot);
    return select(scale * (place + offset) + middle, snapped, snaps) - select(edge, vec2f(0.0), moves_along);
}

@vertex
fn covey_vertex(@builtin(vertex_index) corner: u32, @location(0) instance: vec2u) -> CoveyPoint {
    var look = covey_looks[instance.x];
    let shift = covey_shift(look.shift);
    let unlit = look.flags & COVEY_UNLIT;
    var color = covey_color(look.color);
    if instance.y != 0u {
        look = covey_parts[instance.y - 1u];
        let tint = select(color.rgb, vec3f(1.0), (look.flags & COVEY_UNTINTED) != 0u);
        color = vec4f(tint, color.a) * covey_color(look.color);
    }
    let filling = look.flags & COVEY_FILLING;
    let position = covey_placement(instance.x, 0u);
    let axes = mat2x2f(covey_placement(instance.x, 2u), covey_placement(instance.x, 4u));
    let to_clip = mat2x2f(covey_view.clip_from_offset.xy, covey_view.clip_from_offset.zw);
    let pixels = covey_view.half_size;

    var turn = mat2x2f(1.0, 0.0, 0.0, 1.0);
    if filling == COVEY_LINE {
        let direction = bitcast<vec2f>(look.data);
        turn = mat2x2f(direction, vec2f(-direction.y, direction.x));
    } else if (look.flags & (7u * COVEY_SIXTH_TURN)) != 0u {
        let angle = f32(look.flags / COVEY_SIXTH_TURN % 8u) * radians(60.0);
        turn = mat2x2f(cos(angle), -sin(angle), sin(angle), cos(angle));
    }
    let turned = to_clip * axes * turn;
    let on_screen = mat2x2f(turned[0] * pixels, turned[1] * pixels);
    var unit = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    if filling == COVEY_BOX || filling == COVEY_LINE { // A pixel more, for the smooth edge.
        let room = abs(determinant(on_screen)) * look.half_size;
        let pixel = vec2f(length(on_screen[1]), length(on_screen[0])) / room;
        unit *= select(vec2f(0.0), 1.0 + pixel, room > vec2f(0.0));
    }

    // In this order, the corners that two tiles share come out the same, and leave no crack.
    let offset = axes * (look.middle + turn * (unit * look.half_size));
    let world = position + offset;
    var clip = to_clip * (world + (shift - covey_view.origin));
    let is_upright = abs(on_screen[0].y) + abs(on_screen[1].x) < 1e-4;
    let is_aligned = is_upright || abs(on_screen[0].x) + abs(on_screen[1].y) < 1e-4;
    let size = 2.0 * (abs(on_screen[0] * look.half_size.x) + abs(on_screen[1] * look.half_size.y));
    let pen = (to_clip * (position + (shift - covey_view.origin)) + 1.0) * pixels;
    let own_corner = axes * (look.middle + turn * look.half_size);
    // A branch on uniforms alone would cost Mesa's software driver a millisecond in each frame.
    if (covey_view.pixels_per_unit.x != 0.0) & (filling != COVEY_BACKGROUND) {
        // Parts move as one. Rounding a quad of a broken size would part it from its neighbours.
        let is_part = instance.y != 0u;
        let snaps = vec2(is_part) | (vec2(is_aligned) & covey_is_whole(size));
        clip = covey_snap(instance.x, offset, select(own_corner, vec2f(0.0), is_part), snaps) / pixels - 1.0;
    } else if (look.flags & COVEY_GLYPH) != 0u && is_upright {
        clip += (floor(pen + 0.51) - pen) / pixels;
    } else if filling == COVEY_PICTURE && is_aligned {
        // An odd size leaves the middle of a picture half a pixel from its texels' corners.
        let texels = vec2f(f32(look.data.y & 0xffffu), f32(look.data.y >> 16u));
        let is_sharp = all(abs(size - select(texels.yx, texels, is_upright)) < vec2f(0.002));
        let at = pen + to_clip * own_corner * pixels;
        let snaps = vec2(is_sharp) & covey_is_whole(pen);
        clip += select(vec2f(0.0), (covey_round(at) - at) / pixels, snaps);
    }
    clip = select(clip, unit, filling == COVEY_BACKGROUND);
    return CoveyPoint(
        vec4f(clip, 0.0, 1.0), unit, world + shift, color, look.half_size, look.data,
        look.flags | unlit,
    );
}

var<private> covey_point: CoveyPoint;
var<private> covey_steps: mat2x2f; // of `unit`, from this pixel to the next each way

fn covey_begin(point: CoveyPoint) -> vec2f {
    covey_point = point;
    covey_steps = mat2x2f(dpdx(point.unit), dpdy(point.unit));
    return point.unit * vec2f(0.5, -0.5) + 0.5;
}

fn covey_texels() -> vec2f {
    return vec2f(f32(covey_point.data.y & 0xffffu), f32(covey_point.data.y >> 16u));
}

// No sampler is used. It would reach into the next cell, and mix in the colour of clear texels.
fn covey_texel(place: vec2f) -> vec4f {
    let last = covey_texels() - 1.0;
    var at = clamp(place, vec2f(0.0), last);
    at = select(at, vec2f(last.y - at.y, at.x), (covey_point.flags & COVEY_ROTATED) != 0u);
    let corner = vec2u(covey_point.data.x & 0xffffu, covey_point.data.x >> 16u);
    let texel = textureLoad(covey_page, corner + vec2u(at), 0);
    let alpha = select(texel.a, 1.0, (covey_point.flags & COVEY_PREMULTIPLIED) != 0u);
    return vec4f(texel.rgb * alpha, texel.a);
}

fn covey_picture(uv: vec2f) -> vec4f {
    let size = covey_texels();
    let across = covey_steps[0] * vec2f(0.5, -0.5) * size;
    let down = covey_steps[1] * vec2f(0.5, -0.5) * size;
    let is_nearest = (covey_point.flags & COVEY_NEAREST) != 0u;
    // A shrunken picture takes up to 4 x 4 samples, each of which covers 2 x 2 texels.
    let wanted = ceil(vec2f(length(across), length(down)) * 0.5 - 0.01);
    let samples = select(clamp(wanted, vec2f(1.0), vec2f(4.0)), vec2f(1.0), is_nearest);
    let count = samples.x * samples.y;
    var sum = vec4f(0.0);
    for (var number = 0.5; number < count; number += 1.0) {
        let row = floor(number / samples.x);
        let offset = vec2f(number - row * samples.x, row + 0.5) / samples - 0.5;
        let smoothly = uv * size + across * offset.x + down * offset.y - 0.5;
        // A pixel's middle on the border of two texels takes the same side as the quad's edge does.
        let place = select(smoothly, floor(uv * size + (across + down) / 128.0), is_nearest);
        let low = floor(place);
        let share = place - low;
        let upper = mix(covey_texel(low), covey_texel(low + vec2f(1.0, 0.0)), share.x);
        let lower = mix(covey_texel(low + vec2f(0.0, 1.0)), covey_texel(low + 1.0), share.x);
        sum += mix(upper, lower, share.y);
    }
    return sum / count;
}

// Blended in linear light, dark letters would look thin, and light ones bold.
fn covey_inked(texel: vec4f) -> vec4f {
    let lightness = sqrt(saturate(dot(covey_point.color.rgb, vec3f(0.21, 0.72, 0.07))));
    let ink = mix(texel.a * (2.0 - texel.a), texel.a * sqrt(texel.a), lightness);
    return select(texel, vec4f(ink), (covey_point.flags & (COVEY_GLYPH | COVEY_UNTINTED)) == COVEY_GLYPH);
}

// How much of the pixel a box with round corners covers.
fn covey_coverage() -> f32 {
    let half_size = covey_point.half_size;
    let shortest = min(half_size.x, half_size.y);
    let is_line = (covey_point.flags & COVEY_FILLING) == COVEY_LINE;
    let numbers = select(bitcast<vec2f>(covey_point.data), vec2f(shortest, 0.0), is_line);
    let radius = clamp(numbers.x, 0.0, shortest);
    let beyond = abs(covey_point.unit) * half_size - half_size + radius;
    let side = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), beyond.x > beyond.y);
    let outwards = select(side, normalize(beyond), min(beyond.x, beyond.y) > 0.0);
    let distance = dot(beyond, outwards) - radius;
    let signs = select(vec2f(1.0), vec2f(-1.0), covey_point.unit < vec2f(0.0));
    let pixel = length((outwards * signs * half_size) * covey_steps);
    let is_hollow = numbers.y > 0.0 && numbers.y < shortest;
    let depth = select(2.0 * shortest, numbers.y, is_hollow);
    return saturate(0.5 - distance / pixel) - saturate(0.5 - (distance + depth) / pixel);
}

fn covey_placeholder(uv: vec2f) -> vec4f {
    let square = vec2u(saturate(uv) * 3.999);
    return select(vec4f(0.0, 0.0, 0.0, 1.0), vec4f(1.0, 0.0, 1.0, 1.0), (square.x + square.y) % 2u == 0u);
}

// What adds its light needs none.
fn covey_finish(color: vec4f) -> vec4f {
    var lit = color.rgb;
    if covey_view.is_lit != 0u && (covey_point.flags & (COVEY_UNLIT | COVEY_ADD)) == 0u {
        let light = textureLoad(covey_light_map, vec2u(covey_point.clip.xy) - covey_view.corner, 0);
        lit = min(lit * light.rgb, max(lit, vec3f(color.a)));
    }
    return vec4f(lit, select(color.a, 0.0, (covey_point.flags & COVEY_ADD) != 0u));
}

@fragment
fn covey_plain(point: CoveyPoint) -> @location(0) vec4f {
    let uv = covey_begin(point);
    let filling = point.flags & COVEY_FILLING;
    var color = vec4f(point.color.rgb, 1.0) * point.color.a;
    if filling == COVEY_PICTURE {
        color *= covey_inked(covey_picture(uv));
    } else if filling == COVEY_BOX || filling == COVEY_LINE {
        color *= covey_coverage();
    }
    return select(covey_finish(color), covey_placeholder(uv), filling == COVEY_MISSING);
}

@fragment
fn covey_failed(point: CoveyPoint) -> @location(0) vec4f {
    return covey_placeholder(covey_begin(point));
}
