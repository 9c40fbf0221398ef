use twinframe::VertexLayout;
use twinframe::prelude::*;

/// The vertex shader has `layout(location = 6) in vec3 offset`, beside the mesh's attributes.
fn forest_effect(resources: &Resources, vertex: Shader, fragment: Shader) -> twinframe::Result<Effect> {
    let offsets = VertexLayout::new("offset", 12, &[Attribute::new(6, VertexFormat::Float32x3, 0)])?;
    resources.effect(EffectData::new::<ModelVertex>(vertex, fragment).instance_stream(offsets))
}

fn draw_forest(frame: &mut Frame, tree: &Mesh, effect: &Effect, offsets: &Buffer) {
    frame.draw_call(DrawCall::mesh(tree, effect).stream(offsets).instances(10_000));
}
