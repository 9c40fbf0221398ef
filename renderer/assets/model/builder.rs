//! What the readers share: a model that grows within its limit, and the files that it names.

use std::fmt::Display;
use std::hash::Hash;
use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::{BVec3, DVec3, Mat4, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LoadProgress, meshes};
use crate::renderer::assets::resolver::{Content, NotResolved, Resolver};
use crate::renderer::data::{
    MAPS, MaterialData, MeshData, ModelData, ModelVertex, PartData, TextureData,
};
use crate::renderer::error::{Label, limits};
use crate::renderer::math::{Sampler, Topology, Transform};

/// A reader's result. The cause is given the file's name on its way out.
pub(super) type Read<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// All of a [`MaterialData`], in a form that can be hashed.
type MaterialKey = (Box<[u8]>, [Option<(usize, Sampler)>; MAPS], Topology, [bool; 3]);

/// The lowest and the highest corner of a box.
pub(super) type Aabb = [DVec3; 2];

pub(super) const NOWHERE: Aabb = [DVec3::INFINITY, DVec3::NEG_INFINITY];

pub(super) struct Builder<'a> {
    path: &'a Path,
    resolver: Resolver,
    model: ModelData,
    materials: FxHashMap<MaterialKey, usize>,
    warnings: FxHashSet<String>,
    /// The box of each mesh, and of all the parts so far.
    boxes: Vec<Aabb>,
    bounds: Aabb,
    reserved: u64,
    /// The part of that which has been made.
    made: u64,
    /// The share of the progress that parsing took.
    parsed: f32,
    pub progress: &'a LoadProgress,
}

impl<'a> Builder<'a> {
    pub fn new(path: &'a Path, resolver: Resolver, progress: &'a LoadProgress) -> Self {
        Self {
            path,
            resolver,
            model: ModelData::default(),
            materials: FxHashMap::default(),
            warnings: FxHashSet::default(),
            boxes: Vec::new(),
            bounds: NOWHERE,
            reserved: 0,
            made: 0,
            parsed: 0.0,
            progress,
        }
    }

    pub fn path(&self) -> &'a Path {
        self.path
    }

    /// Each warning is given once.
    pub fn warn(&mut self, cause: impl Display) {
        if self.progress.is_cancelled() {
            return;
        }
        let warning = format!("{}: {cause}", self.path.display());
        if self.warnings.insert(warning.clone()) {
            log::warn!("{warning}");
            self.model.warnings.push(warning);
        }
    }

    /// The file that the file at `from` means by `name`.
    pub fn find(
        &mut self,
        from: &Path,
        name: &str,
        content: Content,
    ) -> Result<PathBuf, NotResolved> {
        let found = self.resolver.find(from, name, content)?;
        if let Some(guess) = found.guess {
            self.warn(guess);
        }
        Ok(found.path)
    }

    /// Counts the memory that `what` is going to take.
    pub fn reserve(&mut self, what: impl Display, bytes: u64) -> Read<()> {
        self.reserved = self.reserved.saturating_add(bytes);
        if self.reserved > limits::MAX_MODEL_BYTES {
            let (own, most) = (bytes.div_ceil(1 << 20), limits::MAX_MODEL_BYTES >> 20);
            let cause =
                format!("{what}, of {own} MiB, takes the model past its limit of {most} MiB");
            return Err(cause.into());
        }
        Ok(())
    }

    /// The same for `count` draws that are called `name`.
    pub fn claim_parts(&mut self, name: &str, count: usize) -> Read<()> {
        let bytes = ((size_of::<PartData>() + name.len()) as u64).saturating_mul(count as u64);
        self.reserve(format_args!("the part \"{name:.80}\""), bytes)
    }

    /// Adds a list of shapes, and returns the meshes that it became. Equal corners share a vertex.
    pub fn mesh<C: Copy + Eq + Hash>(
        &mut self,
        topology: Topology,
        corners: &[C],
        vertex: impl Fn(C) -> ModelVertex,
    ) -> Read<Range<usize>> {
        let first = self.model.meshes.len();
        for (vertices, indices) in meshes::split(topology, corners, vertex) {
            let positions = || vertices.iter().map(|vertex| Vec3::from(vertex.position));
            if !positions().all(Vec3::is_finite) {
                return Err("a vertex's position is not a finite number".into());
            }
            self.boxes.push(positions().map(DVec3::from).fold(NOWHERE, grow));
            let mesh = MeshData::with_topology(topology, vertices, indices)?;
            self.note_made(mesh.bytes());
            self.progress.check()?;
            self.model.meshes.push(MeshData { label: self.label(""), ..mesh });
        }
        Ok(first..self.model.meshes.len())
    }

    /// For a format whose text takes half the time, once this share of that has been read.
    pub fn note_parsed(&mut self, share: f32) -> Read<()> {
        self.parsed = share / 2.0;
        self.progress.advance_to(self.parsed);
        Ok(self.progress.check()?)
    }

    fn note_made(&mut self, bytes: usize) {
        self.made += bytes as u64;
        let share = self.made as f32 / self.reserved.max(1) as f32;
        self.progress.advance_to(self.parsed + (1.0 - self.parsed) * share);
    }

    /// The model's file name, and then the name of something in it.
    fn label(&self, name: impl Display) -> Label {
        let file = self.path.file_name().unwrap_or_default().display();
        Some(format!("{file}: {name:.200}").trim_end_matches(": ").into())
    }

    /// Returns its index. Equal ones are kept once, under the name of the first.
    pub fn material(&mut self, material: MaterialData, name: &str) -> usize {
        let MaterialData { surface, textures, topology, unlit, blended, two_sided } = material;
        let key =
            (bytemuck::bytes_of(&surface).into(), textures, topology, [unlit, blended, two_sided]);
        let label = self.label(name);
        *self.materials.entry(key).or_insert_with(|| {
            self.model.materials.push((material, label));
            self.model.materials.len() - 1
        })
    }

    /// Returns its index.
    pub fn texture(&mut self, texture: TextureData, name: impl Display) -> usize {
        self.note_made(texture.bytes().len());
        self.model.textures.push(TextureData { label: self.label(name), ..texture });
        self.model.textures.len() - 1
    }

    pub fn textures(&self) -> &[TextureData] {
        &self.model.textures
    }

    /// Draws meshes at a place.
    pub fn add_instance(
        &mut self,
        name: &str,
        meshes: Range<usize>,
        material: usize,
        transform: Transform,
    ) -> Read<()> {
        let matrix = Mat4::from(transform).as_dmat4();
        if !matrix.is_finite() {
            return Err(format!("the transform of \"{name}\" is not finite").into());
        }
        for mesh in meshes {
            let [min, max] = self.boxes[mesh];
            let corners = (0..8).map(|n| BVec3::new(n & 1 > 0, n & 2 > 0, n & 4 > 0));
            let corners =
                corners.map(|high| matrix.transform_point3(DVec3::select(high, max, min)));
            self.bounds = corners.filter(|it| it.as_vec3().is_finite()).fold(self.bounds, grow);
            self.model.parts.push(PartData { name: name.into(), mesh, material, transform });
        }
        Ok(())
    }

    pub fn finish(self) -> ModelData {
        let bounds = if self.bounds == NOWHERE { [DVec3::ZERO; 2] } else { self.bounds };
        ModelData { bounds, ..self.model }
    }
}

pub(super) fn grow([min, max]: Aabb, point: DVec3) -> Aabb {
    [min.min(point), max.max(point)]
}
