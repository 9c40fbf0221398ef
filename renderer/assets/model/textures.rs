//! A model's pictures, each decoded once, and the textures that are made of them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};

use image::{ImageFormat, ImageReader};
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, Read};
use super::texels;
use crate::renderer::assets::read_bytes;
use crate::renderer::assets::texture_signature::Container;
use crate::renderer::data::{Image, TextureData, TextureFormat, TextureKind};
use crate::renderer::error::limits;
use crate::renderer::math::{Sampler, Size};
use crate::renderer::shader::Scalar;

/// Where a KTX2 file has its width and its height.
const KTX2_SIZE: Range<usize> = 20..28;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PictureId(usize);

/// A texture that a material asks for. Requests that differ only in their sampler get the same one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub picture: PictureId,
    pub usage: Usage,
    pub sampler: Sampler,
    pub mipmaps: bool,
}

impl Request {
    fn key(self) -> Self {
        Self { sampler: Sampler::default(), ..self }
    }
}

/// What a picture's pixels mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Color,
    Data,
    /// Normals, or heights if it is grey.
    Bump,
    /// The alpha of another picture, or of plain white.
    Opacity {
        of: Option<PictureId>,
    },
    /// The colour map, or else the metallic-roughness map, that is nearest to a specular-glossiness material.
    Converted {
        /// Its diffuse and its specular-glossiness picture.
        from: [Option<PictureId>; 2],
        /// The bits of those two's factors.
        factors: [[u32; 4]; 2],
        is_color: bool,
    },
}

/// What tells one picture from another, however it is named.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    File(PathBuf),
    Slice(Range<*const u8>),
    Url(&'a str),
}

struct Picture<'a> {
    name: PathBuf,
    /// What the model calls it, if not by its file.
    label: Option<&'a str>,
    /// Its encoded bytes, unless it is a file of its own.
    embedded: Option<Cow<'a, [u8]>>,
    /// By its header, if that can be read.
    size: Option<Size>,
    decoded: Option<Result<TextureData, String>>,
}

#[derive(Default)]
pub(super) struct Textures<'a> {
    pictures: Vec<Picture<'a>>,
    ids: FxHashMap<Identity<'a>, PictureId>,
    reserved: FxHashSet<Request>,
    made: FxHashMap<Request, usize>,
}

impl<'a> Textures<'a> {
    /// The picture in a file that the resolver has allowed.
    pub fn file(&mut self, path: PathBuf, builder: &Builder) -> PictureId {
        let identity = Identity::File(builder.files.identity(&path));
        let given = builder.files.in_memory(&path).filter(|_| !self.ids.contains_key(&identity));
        self.add(identity, path, given.map(|it| it.to_vec().into()))
    }

    /// The picture in a part of a buffer.
    pub fn slice(&mut self, name: String, bytes: &'a [u8]) -> PictureId {
        self.add(Identity::Slice(bytes.as_ptr_range()), name.into(), Some(bytes.into()))
    }

    /// The picture whose `bytes` a data URL spells out.
    pub fn url(&mut self, name: String, url: &'a str, bytes: Vec<u8>) -> PictureId {
        self.add(Identity::Url(url), name.into(), Some(bytes.into()))
    }

    pub fn set_label(&mut self, picture: PictureId, label: Option<&'a str>) {
        self.pictures[picture.0].label = label.filter(|it| !it.is_empty());
    }

    fn add(
        &mut self,
        identity: Identity<'a>,
        name: PathBuf,
        embedded: Option<Cow<'a, [u8]>>,
    ) -> PictureId {
        *self.ids.entry(identity).or_insert_with(|| {
            let size = match &embedded {
                Some(bytes) => size_in_header(&name, Cursor::new(bytes)),
                None => {
                    File::open(&name).ok().and_then(|it| size_in_header(&name, BufReader::new(it)))
                }
            };
            self.pictures.push(Picture { name, label: None, embedded, size, decoded: None });
            PictureId(self.pictures.len() - 1)
        })
    }

    /// Counts a texture against the model's limit, with nothing decoded.
    pub fn reserve(&mut self, request: Request, builder: &mut Builder) -> Read<()> {
        let Picture { name, size, .. } = &self.pictures[request.picture.0];
        let Some(mut size) = size.filter(|_| self.reserved.insert(request.key())) else {
            return Ok(());
        };
        let others = match request.usage {
            Usage::Opacity { of } => [of, None],
            Usage::Converted { from, .. } => from,
            _ => [None; 2],
        };
        for other in others.into_iter().flatten() {
            size = texels::covering(size, self.pictures[other.0].size.unwrap_or(size));
        }
        builder
            .reserve(format_args!("the {size} picture {}", name.display()), 4 * size.area() as u64)
    }

    /// The picture as a texture. Clones share its texels.
    fn decode(&mut self, id: PictureId) -> Read<TextureData> {
        let Picture { name, embedded, decoded, .. } = &mut self.pictures[id.0];
        let decoded = decoded.get_or_insert_with(|| {
            let bytes = embedded.take().map_or_else(|| read_bytes(&name).map(Cow::from), Ok);
            let texture = bytes.and_then(|bytes| match Container::of(&bytes) {
                Some(Container::Ktx2) => TextureData::decode(&name, &bytes),
                _ => Image::decode_as_stored(name, &bytes).map(TextureData::from),
            });
            match texture.map_err(|error| error.to_string())? {
                it if it.kind() == TextureKind::D2 && it.format().scalar() == Scalar::Float => {
                    Ok(it)
                }
                _ => Err(format!("{}: it is not a plain 2D picture", name.display())),
            }
        });
        Ok(decoded.clone()?)
    }

    /// Passes if its header can be read.
    pub fn check(&mut self, id: PictureId) -> Read<()> {
        if self.pictures[id.0].size.is_some() { Ok(()) } else { self.decode(id).map(drop) }
    }

    /// The picture with four bytes for each texel, to be worked on.
    pub fn texels(&mut self, id: PictureId) -> Read<TextureData> {
        let picture = self.decode(id)?;
        let (format, size) = (picture.format(), picture.size());
        match picture.converted(format.stored_as(false)).srgb(true) {
            it if it.format() != TextureFormat::Srgba8 => Err(format!(
                "{}: its {format:?} cannot be converted",
                self.pictures[id.0].name.display()
            )
            .into()),
            it if it.shape.stored_levels == 1 => Ok(it),
            it => Ok(TextureData::new(size, it.format(), it.bytes()[..4 * size.area()].to_vec())?),
        }
    }

    /// The texture's index in the model. An error is a reason to go on without it.
    pub fn make(&mut self, request: Request, builder: &mut Builder) -> Read<usize> {
        if let Some(&known) = self.made.get(&request.key()) {
            return Ok(known);
        }
        builder.progress.check()?;
        // Mipmaps that a file lacks cannot be generated from blocks.
        let stored = self.decode(request.picture)?.shape;
        let lacks_mipmaps = request.mipmaps
            && stored.stored_levels == 1
            && stored.format.stored_as(false) != stored.format;
        let is_as_stored = matches!(request.usage, Usage::Color | Usage::Data) && !lacks_mipmaps;
        let picture =
            if is_as_stored { self.decode(request.picture) } else { self.texels(request.picture) }?;
        let texture = match request.usage {
            Usage::Color => picture.srgb(true),
            Usage::Data => picture.srgb(false),
            Usage::Bump if texels::is_grey(&picture) => texels::normals_of_heights(&picture)?,
            Usage::Bump => picture.srgb(false),
            Usage::Opacity { of } => {
                let color = of.map(|color| self.texels(color)).transpose()?;
                texels::with_opacity(color.as_ref(), &picture)?
            }
            Usage::Converted { from, factors, is_color } => {
                let [diffuse, specular] = from.map(|it| it.map(|it| self.texels(it)).transpose());
                let factors = factors.map(|it| it.map(f32::from_bits).into());
                texels::converted([diffuse?.as_ref(), specular?.as_ref()], factors, is_color)?
            }
        };
        let Picture { name, label, .. } = &self.pictures[request.picture.0];
        let name = label.map_or(name.file_name().unwrap_or_default().to_string_lossy(), Cow::from);
        let can_generate = !texture.format().is_compressed() && texture.shape.stored_levels == 1;
        let texture = texture.mipmaps(request.mipmaps && can_generate).sampler(request.sampler);
        let index = builder.texture(texture, name);
        self.made.insert(request.key(), index);
        Ok(index)
    }
}

/// `None` for what will not decode.
fn size_in_header(name: &Path, mut file: impl BufRead + Seek) -> Option<Size> {
    let start = file.fill_buf().ok()?;
    if Container::of(start) == Some(Container::Ktx2) {
        let sides: [u32; 2] = bytemuck::pod_read_unaligned(start.get(KTX2_SIZE)?);
        return Size::from(sides).check(limits::MAX_TEXTURE_SIZE).ok();
    }
    let mut reader = ImageReader::new(file);
    // TGA has no signature.
    if let Ok(format) = ImageFormat::from_path(name) {
        reader.set_format(format);
    }
    let reader = reader.with_guessed_format().ok()?;
    let size = match reader.format()? {
        ImageFormat::Png => png::Decoder::new(reader.into_inner()).read_header_info().ok()?.size(),
        _ => reader.into_dimensions().ok()?,
    };
    Size::from(size).check(limits::MAX_TEXTURE_SIZE).ok()
}
