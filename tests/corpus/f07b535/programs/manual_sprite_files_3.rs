use twinframe::prelude::*;
use twinframe::{SpriteSet, SpriteSetData};

fn load(resources: &Resources) -> GameResult<SpriteSet> {
    // trains/7.png is sprite 7, unless there is a sprites/trains/7.png.
    let data = SpriteSetData::load("trains")?.with_overrides("sprites");
    Ok(SpriteSet::new(resources, data)?)
}
