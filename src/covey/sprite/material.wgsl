// What a material's own code may use, and the entry point that calls it.

struct Fragment {
    uv: vec2f,
    color: vec4f,
    position: vec2f,
    texels: vec2f,
    time: f32,
}

@group(2) @binding(1) var linear_sampler: sampler;
@group(2) @binding(2) var nearest_sampler: sampler;

fn sample_sprite(uv: vec2f) -> vec4f {
    if (covey_point.flags & COVEY_FILLING) != COVEY_PICTURE {
        return vec4f(1.0);
    }
    let color = covey_picture(uv);
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}

@fragment
fn covey_material(point: CoveyPoint) -> @location(0) vec4f {
    let uv = covey_begin(point);
    let color: vec4f = fragment(Fragment(uv, point.color, point.world, covey_texels(), covey_view.time));
    return covey_finish(vec4f(color.rgb, 1.0) * saturate(color.a));
}
