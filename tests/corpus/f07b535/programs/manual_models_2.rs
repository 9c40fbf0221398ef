use twinframe::prelude::*;

fn hit(armour: &Effect) -> twinframe::Result<()> {
    armour.update_material(|material| material.color(Color::RED).roughness(0.2))
}
