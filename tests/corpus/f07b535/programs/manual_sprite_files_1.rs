use twinframe::prelude::*;

fn load(resources: &Resources) -> GameResult<(Sprite, Animation)> {
    let atlas = Atlas::load(resources, "hero.json")?;
    Ok((atlas.sprite("idle")?.clone(), atlas.animation("walk", 0.1)?))
}
