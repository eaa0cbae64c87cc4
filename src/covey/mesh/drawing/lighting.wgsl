// The light that leaves a surface: glTF's reflection model, shadows and tone mapping.

@group(3) @binding(0) var sun_maps: texture_depth_2d_array;
@group(3) @binding(1) var lamp_maps: texture_depth_2d_array;
@group(3) @binding(2) var comparer: sampler_comparison;

struct Surface {
    position: vec3f,
    normal: vec3f,
    mesh_normal: vec3f,  // before the normal map
    face_normal: vec3f,  // of the triangle
    to_camera: vec3f,
    diffuse: vec3f,
    reflectance: vec3f,
    roughness: f32,
    occlusion: f32,
    receives: bool,
}

fn reflected_light(surface: Surface) -> vec3f {
    var total = from_all_round(surface) * surface.occlusion;
    for (var number = 0u; number < u32(view.light_count); number++) {
        let light = view.lights[number];
        var to_light = light.backward;
        var strength = 1.0;
        if light.is_sun == 0.0 {
            let offset = light.position - surface.position;
            let square = max(dot(offset, offset), 1e-12);
            let share = square * light.inverse_range * light.inverse_range;
            to_light = offset * inverseSqrt(square);
            let cone = dot(to_light, light.backward) * light.cone_scale + light.cone_offset;
            let fade = saturate(1.0 - share * share) * saturate(cone);
            strength = fade * fade / square;
        }
        strength *= saturate(dot(surface.normal, to_light));
        if strength > 0.0 {
            if surface.receives && light.map_count > 0.0 {
                strength *= unshadowed(light, surface);
            }
            total += light.color * strength * reflected_share(surface, to_light);
        }
    }
    return total;
}

// Lambert, and GGX with Smith's visibility and Schlick's Fresnel term. Both are times pi.
fn reflected_share(surface: Surface, to_light: vec3f) -> vec3f {
    let between = unit(to_light + surface.to_camera);
    let lit = saturate(dot(surface.normal, to_light));
    let seen = max(dot(surface.normal, surface.to_camera), 1e-4);
    let aligned = saturate(dot(surface.normal, between));
    let alpha = surface.roughness * surface.roughness;
    let square = alpha * alpha;
    let aside = cross(surface.normal, between);  // 1 - aligned^2 would lose a sharp highlight.
    let spread = max(dot(aside, aside) + aligned * aligned * square, 1e-7);
    let masking = lit * sqrt(mix(seen * seen, 1.0, square))
        + seen * sqrt(mix(lit * lit, 1.0, square));
    let grazing = pow(saturate(1.0 - dot(surface.to_camera, between)), 5.0);
    let fresnel = mix(surface.reflectance, vec3f(1.0), grazing);
    let specular = square / (spread * spread) * 0.5 / masking;
    return surface.diffuse * 0.96 * (1.0 - grazing) + fresnel * specular;
}

// A sky over a ground. What is mirrored of them follows Karis's fit of the split sum.
fn from_all_round(surface: Surface) -> vec3f {
    let seen = saturate(dot(surface.normal, surface.to_camera));
    let fit = surface.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022)
        + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * seen)) * fit.x + fit.y;
    let split = vec2f(-1.04, 1.04) * edge + fit.zw;
    // What the fit loses is light that bounces more than once, so it is given back.
    let mirrored = (surface.reflectance * split.x + split.y)
        * (1.0 + surface.reflectance * (1.0 / (split.x + split.y) - 1.0));
    let blur = mix(0.03, 1.5, surface.roughness * surface.roughness);
    let skyward = smoothstep(-blur, blur, reflect(-surface.to_camera, surface.normal).y);
    let scattered = mix(view.ground, view.sky, surface.normal.y * 0.5 + 0.5);
    return surface.diffuse * (1.0 - mirrored) * scattered
        + mirrored * mix(view.ground, view.sky, skyward);
}

fn unshadowed(light: Light, surface: Surface) -> f32 {
    let first = u32(light.first_map);
    if light.is_sun == 0.0 {
        let away = surface.position - light.position;
        var map = view.maps[first];
        var axis = light.backward;
        if light.map_count > 1.0 {  // in the order +x, -x, +y, -y, +z, -z
            let size = abs(away);
            let main = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
            map = view.maps[first + 2u * main + u32(away[main] < 0.0)];
            axis = vec3f(vec3u(main) == vec3u(0u, 1u, 2u));
        }
        let point = surface.position + lift_of(surface, axis) * map.texel * abs(dot(away, axis));
        let clip = map.clip_from_offset * vec4f(point, 1.0);
        return filtered(lamp_maps, LAMP_SIDE, map.layer, clip.xyz / clip.w);
    }
    let lift = lift_of(surface, light.backward);
    // The finest cascade that has the point counts, and gives way to the next towards its edge.
    var left = saturate(10.0 + 10.0 * dot(surface.position, view.backward) * light.inverse_range);
    var lit = 1.0;
    for (var number = first; number < first + u32(light.map_count) && left > 0.0; number++) {
        let map = view.maps[number];
        let clip = map.clip_from_offset * vec4f(surface.position + lift * map.texel, 1.0);
        let share = left * saturate((0.99 - max(abs(clip.x), abs(clip.y))) / 0.07);
        if share > 0.0 {
            lit -= share * (1.0 - filtered(sun_maps, SUN_SIDE, map.layer, clip.xyz));
            left -= share;
        }
    }
    return lit;
}

// How many texels a point is lifted, so that the filter's taps clear its own surface. That depends
// only on its slope in the map, and so is right at any scale.
fn lift_of(surface: Surface, axis: vec3f) -> vec3f {
    let level = min(abs(dot(surface.mesh_normal, axis)), abs(dot(surface.face_normal, axis)));
    return surface.mesh_normal * (0.3 + 2.4 * sqrt(saturate(1.0 - level * level)));
}

// The mean over a square of three texels each way, which four bilinear taps give exactly.
fn filtered(maps: texture_depth_2d_array, side: f32, layer: f32, clip: vec3f) -> f32 {
    if layer < 0.0 {
        return 1.0;
    }
    let at = (clip.xy * vec2f(0.5, -0.5) + 0.5) * side - 0.5;
    let part = fract(at);
    let weights = array(2.0 - part, 1.0 + part);
    let uvs = array(floor(at) - 0.5 + 1.0 / weights[0], floor(at) + 1.5 + part / weights[1]);
    let depth = max(clip.z, 0.0) * 1.000002;
    var lit = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let is_second = vec2(tap % 2 == 1, tap >= 2);
        let uv = select(uvs[0], uvs[1], is_second) / side;
        let weight = select(weights[0], weights[1], is_second);
        lit += weight.x * weight.y
            * textureSampleCompareLevel(maps, comparer, uv, i32(layer), depth);
    }
    return lit / 9.0;
}

// The numbers are those of ToneMapping.
fn tone_mapped(light: vec3f) -> vec3f {
    let color = clamp(light * view.exposure, vec3f(0.0), vec3f(1e6));
    if view.tone_mapping == 1.0 {
        return neutral(color);
    }
    return saturate(select(color, filmic(color), view.tone_mapping == 2.0));
}

// Khronos PBR Neutral.
fn neutral(light: vec3f) -> vec3f {
    let lowest = min(min(min(light.r, light.g), light.b), 0.08);
    let color = light - (lowest - 6.25 * lowest * lowest);
    let peak = max(max(color.r, color.g), color.b);
    if peak < 0.76 {
        return color;
    }
    let fitted = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(fitted), color * fitted / peak, 1.0 / (0.15 * (peak - fitted) + 1.0));
}

// Narkowicz's fit of the ACES curve.
fn filmic(light: vec3f) -> vec3f {
    let x = light * 0.6;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}
