//! What the readers share: a model that grows within its limit, and the files that it names.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{BVec3, DVec3, Mat4, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::LoadProgress;
use super::files::Files;
use crate::renderer::assets::file;
use crate::renderer::assets::resolver::{Content, NotResolved};
use crate::renderer::data::{
    ALL_MAPS, MaterialData, MeshData, ModelData, ModelMaterial, ModelNode, ModelVertex, PartData,
    PosedMeshData, TextureData, TreeData,
};
use crate::renderer::error::{Label, limits};
use crate::renderer::math::{Color, Sampler, Topology, Transform};

/// A reader's result. The cause is given the file's name on its way out.
pub(super) type Read<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A name and all of a [`MaterialData`], in a form that can be hashed.
type MaterialKey = (String, Box<[u8]>, [Option<(usize, Sampler)>; ALL_MAPS], Topology, [bool; 3]);

/// The lowest and the highest corner of a box.
pub(super) type Aabb = [DVec3; 2];

pub(super) const NOWHERE: Aabb = [DVec3::INFINITY, DVec3::NEG_INFINITY];

pub(super) struct Builder<'a> {
    path: &'a Path,
    pub files: Files<'a>,
    model: ModelData,
    pub tree: TreeData,
    /// The records of its posed vertices.
    pub deformations: Vec<u8>,
    materials: FxHashMap<MaterialKey, usize>,
    warnings: FxHashSet<String>,
    /// The box of each mesh, and of all the parts so far.
    boxes: Vec<Aabb>,
    bounds: Aabb,
    reserved: u64,
    /// The part of that which is unpacked from less, and the bytes of the files that it comes from.
    unpacked: u64,
    pub packed: u64,
    /// The part of what is reserved that has been made.
    made: u64,
    /// The share of the progress that parsing took.
    parsed: f32,
    pub progress: &'a LoadProgress,
}

impl<'a> Builder<'a> {
    pub fn new(path: &'a Path, files: Files<'a>, progress: &'a LoadProgress) -> Self {
        Self {
            path,
            files,
            tree: TreeData::default(),
            deformations: Vec::new(),
            unpacked: 0,
            packed: 0,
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
        let found = self.files.find(from, name, content)?;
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

    /// How much more may be unpacked.
    pub fn room_to_unpack(&self) -> u64 {
        file::most_unpacked(self.packed).saturating_sub(self.unpacked)
    }

    /// [Reserves](Self::reserve) memory for what a few bytes of the file can claim any amount of.
    pub fn reserve_unpacked(&mut self, what: impl Display, bytes: u64) -> Read<()> {
        self.reserve(&what, bytes)?;
        if bytes > self.room_to_unpack() {
            return Err(file::unpacks_too_far(
                what,
                self.unpacked.saturating_add(bytes),
                self.packed,
            )
            .into());
        }
        self.unpacked += bytes;
        Ok(())
    }

    /// Returns its index.
    pub fn mesh(
        &mut self,
        topology: Topology,
        vertices: Vec<ModelVertex>,
        indices: Vec<u32>,
    ) -> Read<usize> {
        let positions = || vertices.iter().map(|vertex| Vec3::from(vertex.position));
        if !positions().all(Vec3::is_finite) {
            return Err("a vertex's position is not a finite number".into());
        }
        self.boxes.push(positions().map(DVec3::from).fold(NOWHERE, grow));
        let mesh = MeshData::with_topology(topology, vertices, indices)?;
        self.note_made(mesh.bytes());
        self.progress.check()?;
        self.model.meshes.push(MeshData { label: self.label(""), ..mesh });
        Ok(self.model.meshes.len() - 1)
    }

    pub fn posed_mesh(&mut self, mut posed: PosedMeshData) {
        self.note_made(posed.mesh.bytes());
        posed.mesh.label = self.label("");
        self.model.posed_meshes.push(posed);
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

    /// Returns its index. Equal ones of one name are kept once. `alias` labels one with no name.
    pub fn material(
        &mut self,
        material: MaterialData,
        [name, alias]: [&str; 2],
        extras: &Option<String>,
    ) -> usize {
        let MaterialData { surface, layers, textures, topology, unlit, blended, two_sided } =
            material;
        let key = (
            name.into(),
            [bytemuck::bytes_of(&surface), bytemuck::bytes_of(&layers)].concat().into(),
            textures,
            topology,
            [unlit, blended, two_sided],
        );
        let label = self.label(if name.is_empty() { alias } else { name });
        *self.materials.entry(key).or_insert_with(|| {
            self.model.materials.push((material, label));
            self.tree.materials.push(ModelMaterial {
                name: name.into(),
                color: Color::from_linear(surface.color),
                metallic: surface.metallic,
                roughness: surface.roughness,
                extras: extras.clone(),
            });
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

    /// Those of one node come one after another.
    pub fn add_part(&mut self, part: PartData) -> Read<()> {
        let (matrix, [min, max]) = (Mat4::from(part.transform).as_dmat4(), self.boxes[part.mesh]);
        if !matrix.is_finite() {
            return Err(format!("the transform of \"{}\" is not finite", part.name).into());
        }
        let corners = (0..8).map(|n| BVec3::new(n & 1 > 0, n & 2 > 0, n & 4 > 0));
        let corners = corners.map(|high| matrix.transform_point3(DVec3::select(high, max, min)));
        self.bounds = corners.filter(|it| it.as_vec3().is_finite()).fold(self.bounds, grow);
        let (ModelNode { parts, .. }, end) =
            (&mut self.tree.nodes[part.node], self.model.parts.len() + 1);
        *parts = end - 1 - parts.len()..end;
        self.model.parts.push(part);
        Ok(())
    }

    pub fn finish(mut self) -> ModelData {
        let bounds = if self.bounds == NOWHERE { [DVec3::ZERO; 2] } else { self.bounds };
        self.deformations.shrink_to_fit();
        let (tree, deformations) = (self.tree.finish(), Arc::new(self.deformations));
        ModelData { bounds, tree, deformations, ..self.model }
    }
}

/// What so many draws that are called `name` take.
pub(super) fn part_bytes(name: &str, count: usize) -> u64 {
    ((size_of::<PartData>() + size_of::<Transform>() + name.len()) as u64)
        .saturating_mul(count as u64)
}

pub(super) fn grow([min, max]: Aabb, point: DVec3) -> Aabb {
    [min.min(point), max.max(point)]
}
