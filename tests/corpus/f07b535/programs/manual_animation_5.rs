use twinframe::prelude::*;

fn node_under_mouse(ctx: &Context, camera: Camera, hero: &PosedModel, place: Transform) -> twinframe::Result<Option<usize>> {
    let ray = camera.ray(ctx.input().mouse_position(), ctx.size());
    Ok(hero.pick_at(ray, place)?.and_then(|hit| hit.node))
}
