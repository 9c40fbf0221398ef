@group(0) @binding(0) var<uniform> camera: array<mat4x4f, 2>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

fn to_linear(color: vec4f) -> vec4f {
    let high = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(select(color.rgb / 12.92, high, color.rgb > vec3(0.04045)), color.a);
}

@vertex
fn vertex(
    @location(0) position: vec3f, @location(1) color: vec4f,
    @location(2) x: vec4f, @location(3) y: vec4f, @location(4) z: vec4f, @location(5) tint: vec4f,
) -> Corner {
    let point = vec4(position, 1.0);
    let world = vec4(dot(x, point), dot(y, point), dot(z, point), 1.0);
    return Corner(camera[1] * (camera[0] * world), to_linear(color) * to_linear(tint));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return corner.color;
}
