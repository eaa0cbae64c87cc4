// Draws the instances of packing.py. It is one module with sprite/quads.wgsl.
//
// `words` has the Cells of sprite/core/quads.pxd, and a record for each emitter: these words, then
// its stops of size, and then those of colour.

const SLOT = 0u;
const PAGE = 1u;
const CELLS = 2u; // where they begin
const CELL_COUNT = 3u;
const PLAYS_FRAMES = 4u;
const FLAGS = 5u;
const IS_LOCAL = 6u;
const SIZE_COUNT = 7u;
const COLOR_COUNT = 8u;
const STOPS = 9u;
const CELL_WORDS = 10u;

@group(2) @binding(0) var<storage, read> words: array<u32>;

fn pair(at: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(words[at], words[at + 1u]));
}

fn size_at(first: u32, count: u32, lived: f32) -> f32 {
    let along = lived * f32(count - 1u);
    let low = bitcast<f32>(words[first + u32(along)]);
    return mix(low, bitcast<f32>(words[first + min(u32(along) + 1u, count - 1u)]), fract(along));
}

// Stops are mixed in sRGB, as a paint program does.
fn color_at(first: u32, count: u32, lived: f32) -> vec4f {
    let along = lived * f32(count - 1u);
    let low = first + 4u * u32(along);
    let high = first + 4u * min(u32(along) + 1u, count - 1u);
    let mixed = mix(vec4f(pair(low), pair(low + 2u)), vec4f(pair(high), pair(high + 2u)), fract(along));
    let given = clamp(mixed, vec4f(0.0), vec4f(65504.0));
    return covey_color(vec2u(pack2x16float(given.rg), pack2x16float(given.ba)));
}

@vertex
fn particle_vertex(
    @builtin(vertex_index) corner: u32,
    @location(0) place: vec4f, // x, y, size, angle
    @location(1) shares: vec2f, // lived, chance
    @location(2) record: u32,
) -> CoveyPoint {
    let slot = words[record + SLOT];
    let look = covey_looks[slot];
    let lived = saturate(shares.x);
    let sizes = words[record + SIZE_COUNT];
    let size = place.z * size_at(record + STOPS, sizes, lived);
    let color = covey_color(look.color) * color_at(record + STOPS + sizes, words[record + COLOR_COUNT], lived);

    let cells = words[record + CELL_COUNT];
    let share = select(shares.y, lived, words[record + PLAYS_FRAMES] != 0u);
    let cell = words[record + CELLS] + CELL_WORDS * min(u32(share * f32(cells)), cells - 1u);
    let extent = size * pair(cell) / pair(cell).x;
    let data = vec2u(words[cell + 6u], words[cell + 7u]);
    let flags = words[cell + 8u] | words[record + FLAGS] | (look.flags & COVEY_UNLIT);

    var axes = mat2x2f(covey_placement(slot, 2u), covey_placement(slot, 4u));
    if words[record + IS_LOCAL] == 0u {
        axes = mat2x2f(1.0, 0.0, 0.0, 1.0) * sqrt(abs(determinant(axes)));
    }
    let turn = mat2x2f(cos(place.w), sin(place.w), -sin(place.w), cos(place.w));
    // A cell of another page belongs to another draw call, so here its quad has no area.
    let is_here = words[cell + 9u] == words[record + PAGE];
    let unit = select(vec2f(0.0), vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0, is_here);
    let shift = covey_shift(look.shift);
    let offset = axes * (turn * ((pair(cell + 2u) + unit * pair(cell + 4u)) * extent));
    let to_clip = mat2x2f(covey_view.clip_from_offset.xy, covey_view.clip_from_offset.zw);
    let clip = to_clip * (place.xy + (shift - covey_view.origin) + offset);
    return CoveyPoint(vec4f(clip, 0.0, 1.0), unit, place.xy + offset + shift, color, extent, data, flags);
}

@fragment
fn particle_fragment(point: CoveyPoint) -> @location(0) vec4f {
    let uv = covey_begin(point);
    let filling = point.flags & COVEY_FILLING;
    var color = vec4f(point.color.rgb, 1.0) * point.color.a;
    if filling == COVEY_PICTURE {
        color *= covey_picture(uv);
    } else {
        let inside = saturate(1.0 - dot(point.unit, point.unit));
        color *= inside * inside * inside;
    }
    return select(covey_finish(color), covey_placeholder(uv), filling == COVEY_MISSING);
}
