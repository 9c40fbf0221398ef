//! The meshes and the materials. All but the character are made here, in code.

use twinframe::glam::Vec2;
use twinframe::prelude::*;

use super::mesher::Mesher;

pub const FLAME: Color = Color::hex(0xff9438);
pub const FROST: Color = Color::hex(0x30a0ff);
const WOOD: u32 = 0x5c4636;
const STONE: u32 = 0x8d8a88;
const HERE: Transform = Transform::IDENTITY;

#[derive(Clone)]
pub struct Art {
    pub walker: Model,
    pub font: Font,
    pub matte: Effect,
    /// Windows and lanterns, which light up at dusk.
    pub glass: Effect,
    pub fire: Effect,
    pub frost: Effect,
    pub square: Mesh,
    pub pine: Mesh,
    pub birch: [Mesh; 2],
    pub rock: Mesh,
    pub tuft: Mesh,
    /// Each of these two with its glass.
    pub cottage: [Mesh; 2],
    pub lantern: [Mesh; 2],
    pub beacon: Mesh,
    pub cloak: Mesh,
    pub hat: Mesh,
    pub torch: Mesh,
}

impl Art {
    pub fn new(resources: &Resources) -> GameResult<Self> {
        let mesh = |label, solids: Mesher| resources.mesh(solids.data(label)?);
        let lathe =
            |sides, rings: &[[f32; 2]], color| Mesher::default().lathe(HERE, sides, rings, color);
        let walker =
            ModelData::decode("walker.glb", include_bytes!("../crowd/walker.glb"), |it| {
                std::fs::read(it)
            })?;
        let spot = resources.texture(soft_spot()?)?;
        let glow = |color, label| {
            let material =
                Material::unlit().color(Color::BLACK).emissive_map(&spot).emissive(color, 3.0);
            resources.effect(EffectData::from(material).blend(Blend::Additive).label(label))
        };
        let crown = [[0.7, 2.3], [1.7, 3.1], [1.9, 4.2], [1.2, 5.3], [0.3, 5.8]];
        let pole = Transform::IDENTITY.rotated([1.0, 0.0, 0.0], std::f32::consts::FRAC_PI_2);
        Ok(Self {
            walker: resources.model(walker)?,
            font: Font::built_in(resources),
            matte: resources.effect(Material::lit().roughness(0.9).label("matte"))?,
            glass: resources.effect(Material::lit().color(Color::hex(0x30281c)).label("glass"))?,
            fire: glow(FLAME, "fire")?,
            frost: glow(FROST, "frost")?,
            square: resources.mesh(MeshData::lit_rectangle(1.0, 1.0).label("spark"))?,
            pine: resources
                .mesh(pine(7).data("pine")?.add_level_of_detail(&pine(4).data("pine")?, 70.0)?)?,
            birch: [
                mesh("trunk", lathe(5, &[[0.2, -0.5], [0.12, 3.0]], 0xd8d2c4))?,
                mesh("crown", lathe(6, &crown, 0xffffff))?,
            ],
            rock: mesh("rock", lathe(5, &[[1.0, -0.4], [1.1, 0.3], [0.5, 0.9]], STONE))?,
            tuft: resources.mesh(
                tuft()
                    .data("grass")?
                    .add_level_of_detail(&MeshData::empty::<ModelVertex>()?, 5.0)?,
            )?,
            cottage: [mesh("cottage", cottage())?, mesh("windows", windows())?],
            lantern: [
                mesh("lantern", lantern())?,
                mesh(
                    "pane",
                    Mesher::default().block([0.6, 2.45, 0.0], [0.24, 0.34, 0.24], 0xffffff),
                )?,
            ],
            beacon: mesh("beacon", beacon())?,
            cloak: mesh(
                "cloak",
                lathe(8, &[[0.34, -0.5], [0.27, 0.0], [0.3, 0.2], [0.09, 0.36]], 0xffffff),
            )?,
            hat: mesh(
                "hat",
                lathe(8, &[[0.27, 0.2], [0.13, 0.25], [0.07, 0.42], [0.0, 0.58]], 0xffffff),
            )?,
            torch: mesh(
                "torch",
                Mesher::default().lathe(
                    pole,
                    5,
                    &[[0.02, -0.25], [0.025, 0.6], [0.07, 0.72]],
                    WOOD,
                ),
            )?,
        })
    }
}

fn soft_spot() -> twinframe::Result<Image> {
    let texel = |number: u32| {
        let away = (Vec2::new((number % 32) as f32, (number / 32) as f32) / 15.5 - 1.0).length();
        let level = (255.0 * (1.0 - away).max(0.0)) as u8;
        [level, level, level, 255]
    };
    Image::new([32, 32], Vec::from_iter((0..32 * 32).flat_map(texel)))
}

fn pine(sides: u8) -> Mesher {
    let trunk = Mesher::default().lathe(HERE, 4, &[[0.28, -0.5], [0.2, 1.6]], WOOD);
    let tiers = [(1.3, 2.0, 0x2c5a3c), (2.9, 1.55, 0x346844), (4.4, 1.05, 0x42784a)];
    tiers.into_iter().fold(trunk, |tree, (y, radius, color)| {
        tree.lathe(HERE, sides, &[[radius, y], [0.0, y + 2.7]], color)
    })
}

fn tuft() -> Mesher {
    let blade = |tuft: Mesher, number: u8| {
        let leaning = HERE.rotated([0.0, 1.0, 0.0], 1.3 * f32::from(number))
            * Transform::at(0.06, 0.0, 0.0).rotated([0.0, 0.0, 1.0], -0.35);
        tuft.lathe(leaning, 3, &[[0.045, -0.1], [0.0, 0.3 + 0.04 * f32::from(number)]], 0xffffff)
    };
    (0..5).fold(Mesher::default(), blade)
}

/// Its door faces +Z.
fn cottage() -> Mesher {
    let walls = Mesher::default()
        .block([0.0, -1.5, 0.0], [4.9, 2.0, 3.9], STONE)
        .block([0.0, 0.5, 0.0], [4.7, 2.3, 3.7], 0xe6d8bc)
        .roof([0.0, 2.8, 0.0], [4.7, 1.8, 3.7], 0xe6d8bc)
        .roof([0.0, 2.95, 0.0], [5.4, 2.2, 4.9], 0x94523e)
        .block([0.0, 2.7, 0.0], [4.85, 0.25, 3.85], WOOD)
        .block([1.4, 3.4, -0.5], [0.55, 2.1, 0.55], STONE)
        .block([0.0, 0.1, 1.9], [0.95, 2.0, 0.16], WOOD);
    let corners = [[-2.3, -1.8], [-2.3, 1.8], [2.3, -1.8], [2.3, 1.8]];
    corners
        .into_iter()
        .fold(walls, |house, [x, z]| house.block([x, 0.5, z], [0.24, 2.3, 0.24], WOOD))
}

fn windows() -> Mesher {
    let panes = [-1.62, -1.22, 1.22, 1.62].into_iter().flat_map(|x| [[x, 1.2], [x, 1.65]]);
    let front = panes.fold(Mesher::default(), |all, [x, y]| {
        all.block([x, y, 0.0], [0.34, 0.39, 3.76], 0xffffff)
    });
    [-0.22, 0.22]
        .into_iter()
        .fold(front, |all, z| all.block([0.0, 1.25, z], [4.76, 0.75, 0.36], 0xffffff))
}

fn lantern() -> Mesher {
    Mesher::default()
        .block([0.0, -0.5, 0.0], [0.13, 3.6, 0.13], WOOD)
        .block([0.3, 2.95, 0.0], [0.8, 0.08, 0.08], WOOD)
        .lathe(Transform::at(0.6, 2.79, 0.0), 4, &[[0.27, 0.0], [0.03, 0.17]], 0x26221e)
}

fn beacon() -> Mesher {
    Mesher::default()
        .lathe(
            HERE,
            8,
            &[[1.6, -0.5], [1.6, 0.25], [1.15, 0.25], [1.15, 0.55], [0.6, 0.55], [0.42, 2.5]],
            STONE,
        )
        .lathe(
            HERE,
            8,
            &[[0.45, 2.5], [0.95, 2.85], [1.05, 3.15], [0.85, 3.15], [0.7, 2.95]],
            0x3a3230,
        )
}
