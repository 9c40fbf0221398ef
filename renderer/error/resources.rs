//! Why an effect, a texture, a buffer or a sprite cannot be made or changed.

use super::limits;
use crate::renderer::math::{Region, Size};

/// Why an effect cannot be made or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum EffectError {
    /// A model was to be made see-through by a number that is no opacity.
    #[error("an opacity runs from 0 to 1")]
    Opacity,

    /// A model with skins or morph targets was given a vertex shader that cannot pose them.
    #[error(
        "the model has skins or morph targets, so its vertex shader must define TF_POSED before it includes twinframe.glsl"
    )]
    NotPosed,

    /// Its constants are past [`limits::MAX_CONSTANT_BYTES`].
    #[error("{0} bytes of constants are past the limit of {most}", most = limits::MAX_CONSTANT_BYTES)]
    ConstantsTooLarge(usize),

    /// New constants are not the size of those that it was made with.
    #[error("the effect has {had} bytes of constants, but {given} were given")]
    #[non_exhaustive]
    ConstantSize { had: usize, given: usize },

    /// A texture's slot is past [`limits::MAX_TEXTURE_SLOTS`].
    #[error("there is no texture slot {0}; the last is {last}", last = limits::MAX_TEXTURE_SLOTS - 1)]
    NoSuchSlot(u32),

    /// A storage image's, a buffer's, a stream's or a colour target's number is past its limit.
    #[error("there is no {what} {number}; the last is {last}")]
    #[non_exhaustive]
    NoSuchNumber { what: &'static str, number: u32, last: u32 },

    /// A buffer was made by another renderer.
    #[error("this buffer belongs to another renderer")]
    ForeignBuffer,

    /// An image that a pass writes or holds as storage is also used in another way there.
    #[error("a storage image is also sampled, or drawn into, in the same pass; use a second one")]
    SamplesWhatItWrites,

    /// A sprite effect was given a texture in a slot that the sprites' own take.
    #[error("slot {0} is taken: a sprite effect's own textures go in slots 0 to 7")]
    SpriteSlot(u32),

    /// A texture was made by another renderer.
    #[error("this texture belongs to another renderer")]
    ForeignTexture,

    /// A new vertex shader would no longer fit the values that draws give.
    #[error(
        "the new vertex shader takes {new} bytes of values for each draw, and the effect has {had}"
    )]
    #[non_exhaustive]
    ValueSize { had: usize, new: usize },

    /// Between a draw and its frame's submission, the effect was given that draw's target.
    #[error("an effect was changed to sample the target that it had been drawn into")]
    SamplesOwnTarget,

    /// Its depth bias or its blend constant is not finite.
    #[error("a depth bias and a blend constant must be finite")]
    DepthBias,

    /// A material's properties were asked of another kind of effect.
    #[error("this needs an effect that was made from a `Material`, and has its fragment shader")]
    NotMaterial,

    /// It is to be watched, but has no file.
    #[error("there is no file to watch: neither of the effect's shaders came from `Shader::load`")]
    NothingToWatch,
}

/// Why a texture cannot be made or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum TextureError {
    /// The texels do not fill the texture or the region.
    #[error("the texels take {needed} bytes, but {given} were given")]
    #[non_exhaustive]
    Length { needed: usize, given: usize },

    /// An array has no layer, or more than [`limits::MAX_LAYERS`].
    #[error(
        "a texture cannot have {0} layers; give from 1 to {most}, or to {deepest} in 3D",
        most = limits::MAX_LAYERS,
        deepest = limits::MAX_3D_TEXTURE_SIZE
    )]
    Layers(u32),

    /// It has no mip level, or more than its size allows.
    #[error("a texture of this size cannot have {given} levels; give from 1 to {most}")]
    #[non_exhaustive]
    Levels { given: u32, most: u32 },

    /// A level or a layer was asked for that it lacks.
    #[error("there is no {what} {number}: the texture has {count}, counted from 0")]
    #[non_exhaustive]
    NoSuchPart { what: &'static str, number: u32, count: u32 },

    /// Its kind, format, samples and levels do not go together.
    #[error("{0}")]
    Impossible(&'static str),

    /// A region of a compressed texture cuts through a block.
    #[error("{region} is not made of whole blocks of {block}")]
    #[non_exhaustive]
    PartOfBlock { region: Region, block: Size },

    /// It is past [`limits::MAX_TEXTURE_BYTES`].
    #[error("a texture may be at most {} MiB", limits::MAX_TEXTURE_BYTES >> 20)]
    TooLarge,

    /// Depth, samples or drawing were asked of a texture that is not a target.
    #[error("this needs a texture that was made with `TextureData::target`")]
    NotTarget,

    /// Depths cannot be averaged.
    #[error("a depth texture cannot have mipmaps")]
    DepthMipmaps,

    /// Texels were written to a target.
    #[error("a target is changed only by a view, a dispatch or a copy")]
    WriteToTarget,

    /// A region or layer is not within the texture.
    #[error("{region} of layer {layer} is outside a texture of {size} with {layers} layers")]
    #[non_exhaustive]
    Outside { region: Region, layer: u32, size: Size, layers: u32 },
}

/// Why a buffer cannot be made or used in this way.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum BufferError {
    /// It has no bytes, or is past [`limits::MAX_BUFFER_BYTES`].
    #[error("a buffer cannot have {0} bytes; give from 1 to {most}", most = limits::MAX_BUFFER_BYTES)]
    Size(usize),

    /// A range reaches past its end.
    #[error("{what} would take bytes {start} to {end} of a buffer that has {size}")]
    #[non_exhaustive]
    Outside { what: &'static str, start: u64, end: u64, size: usize },

    /// An offset or a length is not a multiple of what it has to be.
    #[error("{what}, {bytes} bytes, must be a multiple of {multiple}")]
    #[non_exhaustive]
    Alignment { what: &'static str, bytes: usize, multiple: usize },
}

/// Why a sprite, or a set of them, cannot be had. The variants that a kit makes will gain no field.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum SpriteError {
    /// A tile has no area, or not one of them fits.
    #[error("no tile of {tile} can be cut from a picture of {picture}")]
    TileSize { tile: Size, picture: Size },

    /// The sheet is past [`limits::MAX_TILES`].
    #[error("a sheet holds at most {} tiles", limits::MAX_TILES)]
    TooManyTiles,

    /// A tile's index is past the end. It is `None` if it was negative.
    #[error("there is no tile {}: there are {tiles}, counted from 0", index.map_or("with a negative number".into(), |it| it.to_string()))]
    NoSuchTile { index: Option<usize>, tiles: usize },

    /// No sprite or animation has this name or number.
    #[error("there is nothing called \"{0}\"")]
    NoSuchName(String),

    /// A region is not within the picture.
    #[error("{region} is not within a picture of {picture}")]
    #[non_exhaustive]
    Outside { region: Region, picture: Size },

    /// None of a map's tile sets has a tile of this number.
    #[error("no tile set has a tile with the number {0}")]
    NoSuchMapTile(u32),

    /// A map's layer is not one of tiles, or the cell is outside the map.
    #[error("layer {layer} has no cell {},{}: it is outside the map, or that is no tile layer", cell[0], cell[1])]
    NoSuchCell { layer: usize, cell: [i32; 2] },

    /// A panel's borders meet.
    #[error("borders of {borders:?} leave no middle in a picture of {picture}")]
    Borders { borders: [u32; 4], picture: Size },

    /// An animation has no frame, or a frame's time is not above 0.
    #[error("an animation needs a frame, and each frame a time above 0")]
    Animation,
}

/// Why a path, an outline or a gradient cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A point is NaN, or past [`limits::MAX_COORDINATE`].
    #[error("a point is not a number, or is further than {:e} from 0", limits::MAX_COORDINATE)]
    NotFinite,

    /// It is past [`limits::MAX_OUTLINE_CURVES`].
    #[error(
        "it has more than {} curves; simplify it, or make it in parts",
        limits::MAX_OUTLINE_CURVES
    )]
    TooManyCurves,

    /// It is past [`limits::MAX_OUTLINE_BYTES`] or [`limits::MAX_CROWDED_CURVES`].
    #[error("too many of its curves cross or crowd together; simplify it, or make it in parts")]
    TooIntricate,

    /// A stroke's width is not above 0, or is past [`limits::MAX_COORDINATE`].
    #[error("a stroke's width must be finite and above 0")]
    StrokeWidth,

    /// A gradient has no length, or its stops are wrong.
    #[error(
        "a gradient needs a length, and 1 to {} stops in order, whose places and colours are from 0 to 1",
        limits::MAX_GRADIENT_STOPS
    )]
    Gradient,
}
