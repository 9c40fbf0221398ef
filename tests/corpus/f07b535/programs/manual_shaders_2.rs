use twinframe::prelude::*;
use twinframe::{Compare, Stencil};

/// Draw an object with the first, and then a little larger with the second.
fn outlined(material: Material) -> [EffectData; 2] {
    let outline = EffectData::from(Material::unlit().color(Color::YELLOW));
    [EffectData::from(material).stencil(Stencil::write(1)), outline.stencil(Stencil::test(Compare::NotEqual, 1))]
}
