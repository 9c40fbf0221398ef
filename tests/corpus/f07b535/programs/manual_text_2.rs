use twinframe::prelude::*;

fn fonts(resources: &Resources) -> twinframe::Result<Font> {
    let thai = Font::load(resources, "NotoSansThai-Regular.ttf")?;
    let emoji = Font::load(resources, "NotoColorEmoji.ttf")?;
    Ok(Font::load(resources, "Inter.ttf")?.with_fallback(&thai).with_fallback(&emoji))
}
