// From a material and its maps to the colour of a pixel.

struct Mapping {
    axes: vec4f,
    offset: vec2f,
    uv_set: f32,
    is_used: f32,
}

struct Material {
    color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    has_failed: f32,
    is_premultiplied: f32,  // as a camera's target is
    mappings: array<Mapping, 5>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

@fragment
fn shade(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let base = base_color(point);
    let metal = texel(1u, metallic_roughness_map, metallic_roughness_sampler, point);
    let occlusion = texel(3u, occlusion_map, occlusion_sampler, point).r;
    let emissive = material.emissive * texel(4u, emissive_map, emissive_sampler, point).rgb;
    let metallic = saturate(material.metallic * metal.b);

    var surface: Surface;
    surface.position = point.position;
    surface.to_camera = select(unit(-point.position), view.backward, view.is_orthographic != 0.0);
    let face = unit(cross(unit(dpdy(point.position)), unit(dpdx(point.position))));
    let side = select(-1.0, 1.0, is_front);
    let is_flat = dot(point.normal, point.normal) < 1e-12;
    let front = select(unit(point.normal), face * side, is_flat);
    surface.face_normal = face;
    surface.mesh_normal = front * side;
    surface.normal = bumped(front, point) * side;
    surface.diffuse = base.rgb * (1.0 - metallic);
    surface.reflectance = mix(vec3f(0.04), saturate(base.rgb), metallic);
    // Where the normal turns much within a pixel, a highlight is widened, or it would sparkle.
    let turning = dot(dpdx(front), dpdx(front)) + dot(dpdy(front), dpdy(front));
    let roughness = clamp(material.roughness * metal.g, 0.045, 1.0);
    surface.roughness = pow(saturate(pow(roughness, 4.0) + min(0.25 * turning, 0.1)), 0.25);
    surface.occlusion = mix(1.0, occlusion, saturate(material.occlusion_strength));
    surface.receives = (point.marks & RECEIVES) != 0u;

    if IS_MASKED && base.a < material.alpha_cutoff {
        discard;
    }
    var color = saturate(base.rgb);
    if material.has_failed != 0.0 {
        let square = vec2u(point.clip.xy) / 8u;
        return vec4f(vec3f(1.0, 0.0, 1.0) * f32((square.x + square.y + 1u) % 2u), 1.0);
    } else if (point.marks & UNLIT) == 0u {
        color = tone_mapped(reflected_light(surface) + emissive);
    }
    return vec4f(color, 1.0) * select(1.0, saturate(base.a), IS_BLENDED);
}

@fragment
fn cut_out(point: Point) {
    if base_color(point).a < material.alpha_cutoff {
        discard;
    }
}

fn base_color(point: Point) -> vec4f {
    let found = texel(0u, color_map, color_sampler, point);
    let covered = select(1.0, max(found.a, 1e-4), material.is_premultiplied != 0.0);
    return material.color * point.color * vec4f(found.rgb / covered, found.a);
}

fn uv_of(map: u32, point: Point) -> vec2f {
    let mapping = material.mappings[map];
    let uv = select(point.uvs.xy, point.uvs.zw, mapping.uv_set != 0.0);
    return mapping.axes.xy * uv.x + mapping.axes.zw * uv.y + mapping.offset;
}

fn texel(map: u32, image: texture_2d<f32>, filtering: sampler, point: Point) -> vec4f {
    if HAS_MAPS && material.mappings[map].is_used != 0.0 {
        return textureSample(image, filtering, uv_of(map, point));
    }
    return vec4f(1.0);
}

fn bumped(normal: vec3f, point: Point) -> vec3f {
    if !HAS_MAPS || material.mappings[2].is_used == 0.0 {
        return normal;
    }
    let uv = uv_of(2u, point);
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    // Without tangents, right is where u grows, and up is where v shrinks.
    let across = dpdx(uv);
    let down = dpdy(uv);
    let turn = sign(across.x * down.y - across.y * down.x);
    let along_u = (dpdx(point.position) * down.y - dpdy(point.position) * across.y) * turn;
    let against_v = (dpdx(point.position) * down.x - dpdy(point.position) * across.x) * turn;
    let is_given = abs(point.tangent.w) > 0.01;
    let tangent = select(unit(along_u), point.tangent.xyz, is_given);
    let right = unit(tangent - normal * dot(tangent, normal));
    let up = cross(normal, right);
    let handedness = sign(select(dot(up, unit(against_v)), point.tangent.w, is_given));
    let aside = (right * bump.x + up * handedness * bump.y) * material.normal_scale;
    return unit(aside + normal * max(bump.z, 1e-3));
}
