// Where vertices go. Positions count from the camera, so that they are precise far from the origin.
// pipelines.py puts the constants in front. core/slots.pxd describes the buffers.

struct Light {
    position: vec3f,
    inverse_range: f32,  // for a sun, that of its shadows
    backward: vec3f,
    is_sun: f32,
    color: vec3f,
    cone_scale: f32,
    cone_offset: f32,
    first_map: f32,
    map_count: f32,
}

struct ShadowMap {
    clip_from_offset: mat4x4f,
    texel: f32,  // its width in the world; for a lamp, at a depth of 1
    layer: f32,  // -1 if nothing casts a shadow there
}

struct View {
    clip_from_offset: mat4x4f,
    origin: vec3f,
    exposure: f32,
    backward: vec3f,
    is_orthographic: f32,
    sky: vec3f,
    tone_mapping: f32,
    ground: vec3f,
    light_count: f32,
    maps: array<ShadowMap, MOST_MAPS>,
    lights: array<Light, MOST_LIGHTS>,
}

struct Look {
    color: vec4f,
    marks: u32,
    first_joint: u32,
    first_weight: u32,
    weight_count: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> placements: array<f32>;
@group(0) @binding(2) var<storage> looks: array<Look>;
@group(0) @binding(3) var<storage> poses: array<vec4f>;
@group(2) @binding(0) var<storage> deformation: array<u32>;  // See shapes.py.

const RECEIVES = 0x20000u;
const UNLIT = 0x40000u;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) instance: u32,
}

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) @interpolate(flat) marks: u32,
}

@vertex
fn for_camera(vertex: Vertex) -> Point {
    var point = placed(vertex);
    point.clip = view.clip_from_offset * vec4f(point.position, 1.0);
    return point;
}

@vertex
fn for_shadow(vertex: Vertex) -> Point {
    var point = placed(vertex);
    point.clip = view.maps[vertex.instance >> 24u].clip_from_offset * vec4f(point.position, 1.0);
    return point;
}

fn placed(vertex: Vertex) -> Point {
    let slot = vertex.instance & 0xFFFFFFu;
    let look = looks[slot];
    let at = (slot >> 8u) * 3072u + (slot & 255u);
    var translation = leaves(at) - view.origin;
    var axes = mat3x3f(leaves(at + 768u), leaves(at + 1536u), leaves(at + 2304u));
    var parts = array(vertex.position, vertex.normal.xyz, vertex.tangent.xyz);
    if IS_DEFORMED {
        let count = deformation[0];
        let part_count = deformation[2];
        for (var each = 0u; each < look.weight_count; each++) {
            let weight = poses[look.first_weight + each];
            let start = deformation[1] + (u32(weight.x) * count + vertex.index) * 3u * part_count;
            for (var part = 0u; part < part_count; part++) {
                parts[part] += weight.y * offset_at(start + 3u * part);
            }
        }
        if look.first_joint != 0u {
            var rows = mat3x4f();
            let start = 4u + 6u * vertex.index;
            let shift = vec4f(0.0, 0.0, 0.0, 1.0);
            for (var each = 0u; each < 4u; each++) {
                let joint = (deformation[start + each / 2u] >> (each % 2u * 16u)) & 0xFFFFu;
                let first = look.first_joint + 3u * joint;
                rows += bitcast<f32>(deformation[start + 2u + each]) * mat3x4f(
                    poses[first] - shift * view.origin.x,
                    poses[first + 1u] - shift * view.origin.y,
                    poses[first + 2u] - shift * view.origin.z,
                );
            }
            let columns = transpose(rows);
            axes = mat3x3f(columns[0], columns[1], columns[2]);
            translation = columns[3];
        }
    }
    // The cofactors keep a normal upright under any scale, even where one axis has none.
    let small = axes * (1.0 / max(length(abs(axes[0]) + abs(axes[1]) + abs(axes[2])), 1e-18));
    let cofactors = mat3x3f(
        cross(small[1], small[2]), cross(small[2], small[0]), cross(small[0], small[1])
    );
    let handedness = select(1.0, -1.0, dot(small[0], cofactors[0]) < 0.0);
    var point: Point;
    point.position = translation + axes * parts[0];
    point.normal = unit(cofactors * parts[1]) * handedness;
    point.tangent = vec4f(unit(small * parts[2]), vertex.tangent.w * handedness);
    point.uvs = vertex.uvs;
    point.color = vertex.color * vec4f(decoded(look.color.rgb), saturate(look.color.a));
    point.marks = look.marks;
    return point;
}

fn leaves(at: u32) -> vec3f {
    return vec3f(placements[at], placements[at + 256u], placements[at + 512u]);
}

fn offset_at(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(deformation[at], deformation[at + 1u], deformation[at + 2u]));
}

// Zero stays zero.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-37));
}

fn decoded(color: vec3f) -> vec3f {
    let parts = clamp(color, vec3f(0.0), vec3f(100.0));
    return select(pow((parts + 0.055) / 1.055, vec3f(2.4)), parts / 12.92, parts <= vec3f(0.04045));
}
