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
use crate::renderer::data::{Image, TextureData};
use crate::renderer::error::limits;
use crate::renderer::math::{Sampler, Size};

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
    pub fn file(&mut self, path: PathBuf) -> PictureId {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        self.add(Identity::File(real), path, None)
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
        if let Usage::Opacity { of: Some(color) } = request.usage {
            size = texels::covering(size, self.pictures[color.0].size.unwrap_or(size));
        }
        builder
            .reserve(format_args!("the {size} picture {}", name.display()), 4 * size.area() as u64)
    }

    /// The picture as an sRGB texture. Clones share its texels.
    pub fn decode(&mut self, id: PictureId) -> Read<TextureData> {
        let Picture { name, embedded, decoded, .. } = &mut self.pictures[id.0];
        let decoded = decoded.get_or_insert_with(|| {
            let image = match embedded.take() {
                Some(bytes) => Image::decode_as_stored(name, &bytes),
                None => crate::renderer::assets::read_bytes(&name)
                    .and_then(|bytes| Image::decode_as_stored(name, &bytes)),
            };
            image.map(TextureData::from).map_err(|error| error.to_string())
        });
        Ok(decoded.clone()?)
    }

    /// The texture's index in the model. An error is a reason to go on without it.
    pub fn make(&mut self, request: Request, builder: &mut Builder) -> Read<usize> {
        if let Some(&known) = self.made.get(&request.key()) {
            return Ok(known);
        }
        builder.progress.check()?;
        let picture = self.decode(request.picture)?;
        let texture = match request.usage {
            Usage::Color => picture,
            Usage::Data => picture.srgb(false),
            Usage::Bump if texels::is_grey(&picture) => texels::normals_of_heights(&picture)?,
            Usage::Bump => picture.srgb(false),
            Usage::Opacity { of } => {
                let color = of.map(|color| self.decode(color)).transpose()?;
                texels::with_opacity(color.as_ref(), &picture)?
            }
        };
        let Picture { name, label, .. } = &self.pictures[request.picture.0];
        let name = label.map_or(name.file_name().unwrap_or_default().to_string_lossy(), Cow::from);
        let index =
            builder.texture(texture.mipmaps(request.mipmaps).sampler(request.sampler), name);
        self.made.insert(request.key(), index);
        Ok(index)
    }
}

/// `None` for what will not decode.
fn size_in_header(name: &Path, file: impl BufRead + Seek) -> Option<Size> {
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
