//! glTF 2.0, as text or GLB, through the gltf crate's types.
//!
//! That crate's own readers panic on some damaged files, and its validation refuses some usable
//! ones. So indices and ranges are checked here, as they are used.

mod accessor;
mod clips;
mod deformation;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod glb;
mod items;
mod layers;
mod materials;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod parts;
mod primitive;

use self::document::Document;
use self::nodes::Nodes;
use super::builder::{Builder, Read};

pub(super) fn read(bytes: &[u8], builder: &mut Builder) -> Read<()> {
    #[cfg_attr(not(any(feature = "draco", feature = "meshopt")), expect(unused_mut))]
    let mut document = Document::parse(bytes, builder)?;
    #[cfg(feature = "meshopt")]
    meshopt::unpack(&mut document, builder)?;
    #[cfg(feature = "draco")]
    draco::unpack(&mut document, builder)?;

    let nodes = Nodes::read(&document, builder)?;
    items::read(&document, &nodes, builder)?;
    clips::read(&document, &nodes, builder)?;
    parts::read(&document, &nodes, builder)
}
