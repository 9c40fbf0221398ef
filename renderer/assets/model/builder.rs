//! What the readers share: a model that grows within its limit, and the files beside it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::{BVec3, Vec3};

use crate::renderer::assets::file;
use crate::renderer::data::{
    Image, MaterialData, MeshData, ModelData, ModelVertex, PartData, TextureData, Topology,
    Transform, limits,
};

/// A reader's result. The cause is given the file's name on its way out.
pub(super) type Read<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Flat triangles share no vertices, so a large mesh of them is split to stay within the limit.
const FLAT_TRIANGLES_PER_MESH: usize = 1 << 20;

const NOWHERE: [Vec3; 2] = [Vec3::INFINITY, Vec3::NEG_INFINITY];

pub(super) struct Builder<'a> {
    path: &'a Path,
    model: ModelData,
    /// The lowest and highest corner of each mesh, and of all the parts so far.
    boxes: Vec<[Vec3; 2]>,
    bounds: [Vec3; 2],
    bytes: usize,
}

impl<'a> Builder<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, model: ModelData::default(), boxes: Vec::new(), bounds: NOWHERE, bytes: 0 }
    }

    pub fn path(&self) -> &'a Path {
        self.path
    }

    pub fn warn(&mut self, cause: impl ToString) {
        let warning = format!("{}: {}", self.path.display(), cause.to_string());
        if !self.model.warnings.contains(&warning) {
            log::warn!("{warning}");
            self.model.warnings.push(warning);
        }
    }

    /// Counts memory that the model takes.
    pub fn spend(&mut self, bytes: usize) -> Read<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > limits::MAX_ASSET_BYTES {
            let most = limits::MAX_ASSET_BYTES >> 20;
            return Err(format!("the model is past the limit of {most} MiB").into());
        }
        Ok(())
    }

    /// Adds geometry, and returns the meshes that it became. Triangles with no normals get flat ones.
    pub fn mesh(
        &mut self,
        topology: Topology,
        vertices: &[ModelVertex],
        indices: &[u32],
    ) -> Read<Range<usize>> {
        topology.check(vertices.len(), indices)?;
        if !vertices.iter().all(|vertex| Vec3::from(vertex.position).is_finite()) {
            return Err("a vertex's position is not a finite number".into());
        }
        let first = self.model.meshes.len();
        if topology != Topology::Triangles || vertices.iter().all(has_normal) {
            self.add_mesh(topology, vertices, indices)?;
        } else {
            for triangles in indices.as_chunks::<3>().0.chunks(FLAT_TRIANGLES_PER_MESH) {
                let corners = triangles.iter().map(|it| flat(it.map(|n| vertices[n as usize])));
                let corners = Vec::from_iter(corners).into_flattened();
                self.add_mesh(topology, &corners, &Vec::from_iter(0..corners.len() as u32))?;
            }
        }
        Ok(first..self.model.meshes.len())
    }

    fn add_mesh(
        &mut self,
        topology: Topology,
        vertices: &[ModelVertex],
        indices: &[u32],
    ) -> Read<()> {
        self.spend(size_of_val(vertices) + size_of_val(indices))?;
        self.model.meshes.push(MeshData::with_topology(topology, vertices, indices)?);
        self.boxes.push(vertices.iter().map(|vertex| vertex.position.into()).fold(NOWHERE, grow));
        Ok(())
    }

    /// Returns its index. Equal ones are kept once.
    pub fn material(&mut self, material: MaterialData) -> usize {
        let materials = &mut self.model.materials;
        materials.iter().rposition(|known| *known == material).unwrap_or_else(|| {
            materials.push(material);
            materials.len() - 1
        })
    }

    /// Returns its index.
    pub fn texture(&mut self, texture: TextureData) -> Read<usize> {
        self.spend(texture.bytes().len())?;
        self.model.textures.push(texture);
        Ok(self.model.textures.len() - 1)
    }

    /// Draws meshes at a place.
    pub fn place(
        &mut self,
        name: &str,
        meshes: Range<usize>,
        material: usize,
        transform: Transform,
    ) -> Read<()> {
        if !transform.to_rows().as_flattened().iter().all(|number| number.is_finite()) {
            return Err(format!("the transform of \"{name}\" is not finite").into());
        }
        for mesh in meshes {
            self.spend(size_of::<PartData>() + name.len())?;
            let [min, max] = self.boxes[mesh];
            let corners = (0..8).map(|n| BVec3::new(n & 1 > 0, n & 2 > 0, n & 4 > 0));
            let corners =
                corners.map(|high| transform.transform_point(Vec3::select(high, max, min)).into());
            self.bounds = corners.filter(|it: &Vec3| it.is_finite()).fold(self.bounds, grow);
            self.model.parts.push(PartData { name: name.into(), mesh, material, transform });
        }
        Ok(())
    }

    pub fn finish(self) -> ModelData {
        let bounds = if self.bounds == NOWHERE { [Vec3::ZERO; 2] } else { self.bounds };
        ModelData { bounds: bounds.map(Into::into), ..self.model }
    }
}

fn grow([min, max]: [Vec3; 2], point: Vec3) -> [Vec3; 2] {
    [min.min(point), max.max(point)]
}

fn has_normal(vertex: &ModelVertex) -> bool {
    Vec3::from(vertex.normal).try_normalize().is_some()
}

fn flat(corners: [ModelVertex; 3]) -> [ModelVertex; 3] {
    let [a, b, c] = corners.map(|corner| Vec3::from(corner.position).as_dvec3());
    let normal = (b - a).cross(c - a).try_normalize().map_or(Vec3::Z, |it| it.as_vec3()).into();
    corners
        .map(|it| if has_normal(&it) { it } else { ModelVertex { normal, tangent: [0; 4], ..it } })
}

/// A texture as models use them.
pub(super) fn model_texture(image: Image) -> TextureData {
    TextureData::from(image).mipmaps(true)
}

/// The file that `from` means by `name`.
///
/// Models made on Windows have backslashes, letters in the wrong case, and paths on their author's
/// disk. If none of those readings is there, this is the path as written.
pub(super) fn find(from: &Path, name: &str) -> PathBuf {
    let folder = from.parent().unwrap_or(Path::new(""));
    let in_any_case = |name: &str| {
        let found = name.split('/').try_fold(folder.to_owned(), |path, part| {
            if path.join(part).exists() {
                return Some(path.join(part));
            }
            let mut names = path.join(".").read_dir().ok()?.flatten().map(|it| it.file_name());
            let same = |it: &std::ffi::OsString| {
                it.to_string_lossy().to_lowercase() == part.to_lowercase()
            };
            names.find(same).map(|name| path.join(name))
        });
        found.filter(|path| path.is_file())
    };
    let (written, slashed) = (folder.join(name), name.replace('\\', "/"));
    if written.is_file() {
        return written;
    }
    in_any_case(&slashed).or_else(|| in_any_case(slashed.rsplit('/').next()?)).unwrap_or(written)
}

/// Reads a file that a model names. A pipe or a device might never end, so it must be a plain one.
pub(super) fn read_named(path: &Path) -> Read<Vec<u8>> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(format!("{}: it is not a file", path.display()).into());
    }
    Ok(file::read(path, limits::MAX_ASSET_BYTES)?)
}
