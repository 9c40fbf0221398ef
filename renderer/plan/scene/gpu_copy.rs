//! The words of a scene's buffer on the GPU, and those of them that have changed. `shaders/include/scene.glsl` reads them.
//!
//! ```text
//! | instances | their buckets | values of one stride | of another | histories | buckets | commands |
//! ```

use bytemuck::{Pod, Zeroable, cast_slice};

use super::{SceneBatches, SceneBuckets, Stale};
use crate::renderer::error::limits::MAX_LEVELS_OF_DETAIL;
use crate::renderer::records::{DepthTraits, GpuInstance, Records};

pub(crate) const INSTANCE_WORDS: usize = size_of::<GpuInstance>() / 4;
const BUCKET_WORDS: usize = size_of::<GpuBucket>() / 4;
/// A *history* has a bit for each position, which says that a view found it occluded. Further views share these.
pub(crate) const HISTORIES: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GpuBucket {
    center: [f32; 3],
    radius: f32,
    half_size: [f32; 3],
    flags: u32,
    positions: [u32; 2],
    first_vertex: u32,
    /// Its stride, and the sum of those of the arrays before its own.
    value_words: [u32; 2],
    levels: u32,
    /// Where the indices of each level start, and where the last one's end.
    first_indices: [u32; MAX_LEVELS_OF_DETAIL + 1],
    below_pixels: [f32; MAX_LEVELS_OF_DETAIL - 1],
}
const _: () = assert!(BUCKET_WORDS == 30);

const IS_DRAWN: u32 = 1;
const IS_CULLED: u32 = 2;
const OCCLUDES: u32 = 4;
const CAN_BE_OCCLUDED: u32 = 8;
const STAYS_IN_BOX: u32 = 16;

/// What a buffer has room for. Its methods give where each part starts, in words.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SceneLayout {
    pub positions: usize,
    /// The sum of the strides.
    pub value_words: usize,
    buckets: usize,
    commands: usize,
}

impl SceneLayout {
    pub fn bucket_numbers(&self) -> usize {
        INSTANCE_WORDS * self.positions
    }

    pub fn values(&self, words_before: usize) -> usize {
        self.bucket_numbers() + (1 + words_before) * self.positions
    }

    pub fn history(&self, number: usize) -> usize {
        self.values(self.value_words) + number * (self.positions / 32 + 1)
    }

    pub fn bucket(&self, number: usize) -> usize {
        self.history(HISTORIES) + number * BUCKET_WORDS
    }

    pub fn commands(&self) -> usize {
        self.bucket(self.buckets)
    }

    pub fn bytes(&self) -> usize {
        (self.commands() + self.commands).saturating_mul(4)
    }

    /// This one if it suits, or else a new one, with room to grow if this was outgrown.
    pub(super) fn for_scene(self, buckets: &SceneBuckets, batches: &SceneBatches) -> Self {
        let fit = |room: usize, needed: usize| match room {
            0 => needed,
            _ if (needed..=4 * needed + 1024).contains(&room) => room,
            _ => needed + needed / 2,
        };
        Self {
            positions: fit(self.positions, buckets.instances.len()),
            value_words: buckets.values.iter().map(|it| it.0 / 4).sum(),
            buckets: fit(self.buckets, buckets.all.capacity()),
            commands: fit(self.commands, batches.commands.len()),
        }
    }
}

impl SceneBuckets {
    /// The words for each position of the arrays of values before that of this stride.
    pub fn value_words_before(&self, stride: usize) -> usize {
        self.values.iter().take_while(|it| it.0 != stride).map(|it| it.0 / 4).sum()
    }

    fn gpu_bucket(&self, number: usize, records: &Records) -> Option<GpuBucket> {
        let bucket = self.all.get(number)?;
        let (slot, effect) = (bucket.key.mesh, bucket.effect(records));
        let (mesh, levels) = (records.meshes[slot as usize], records.levels_of(slot));
        let (mut first_indices, mut below_pixels) = ([mesh.first_index; _], [0.0; _]);
        first_indices[1] += mesh.index_count;
        for (number, level) in levels.iter().enumerate() {
            first_indices[number + 2] += level.indices.end;
            below_pixels[number] = level.below_pixels;
        }
        let (radius, stride) = (mesh.bounds.radius, usize::from(bucket.key.value_bytes));
        let flags = [
            (IS_DRAWN, mesh.index_count > 0 && effect.phase.is_some()),
            (IS_CULLED, effect.frustum_culling && radius.is_finite()),
            (STAYS_IN_BOX, effect.depth.has(DepthTraits::STAYS_IN_BOX)),
            (OCCLUDES, effect.depth.has(DepthTraits::OCCLUDES)),
            (CAN_BE_OCCLUDED, effect.depth.has(DepthTraits::CAN_BE_OCCLUDED)),
        ];
        Some(GpuBucket {
            center: mesh.bounds.center,
            radius,
            half_size: records.extents[slot as usize].half_size(radius).into(),
            flags: flags.into_iter().filter(|it| it.1).map(|it| it.0).sum(),
            positions: [bucket.start, bucket.start + bucket.capacity],
            first_vertex: mesh.first_vertex,
            value_words: [stride / 4, self.value_words_before(stride)].map(|it| it as u32),
            levels: 1 + levels.len() as u32,
            first_indices,
            below_pixels,
        })
    }

    /// Gives `write` all of the buffer but its histories, as words and where they start.
    pub(super) fn write_all(
        &self,
        (layout, batches, records): (SceneLayout, &SceneBatches, &Records),
        mut write: impl FnMut(usize, &[u8]),
    ) {
        write(0, cast_slice(&self.instances));
        write(layout.bucket_numbers(), cast_slice(&self.bucket_numbers));
        for (stride, array) in &self.values {
            write(layout.values(self.value_words_before(*stride)), array);
        }
        let bucket = |number| self.gpu_bucket(number, records).unwrap_or(GpuBucket::zeroed());
        write(layout.bucket(0), cast_slice(&Vec::from_iter((0..self.all.capacity()).map(bucket))));
        write(layout.commands(), cast_slice(&batches.commands));
    }

    /// The same for the parts that have changed.
    #[inline]
    pub(super) fn write_stale(
        &self,
        (layout, batches, records): (SceneLayout, &SceneBatches, &Records),
        mut write: impl FnMut(usize, &[u8]),
    ) {
        let Stale { moved, replaced, buckets, has_commands, .. } = &self.stale;
        for position in moved.iter().chain(replaced).map(|&it| it as usize) {
            write(INSTANCE_WORDS * position, bytemuck::bytes_of(&self.instances[position]));
        }
        for position in replaced.iter().map(|&it| it as usize) {
            write(
                layout.bucket_numbers() + position,
                bytemuck::bytes_of(&self.bucket_numbers[position]),
            );
            for (stride, array) in &self.values {
                let start = layout.values(self.value_words_before(*stride));
                write(start + stride / 4 * position, &array[stride * position..][..*stride]);
            }
        }
        for number in buckets.iter().map(|&it| it as usize) {
            if let Some(bucket) = self.gpu_bucket(number, records) {
                write(layout.bucket(number), bytemuck::bytes_of(&bucket));
            }
        }
        if *has_commands {
            write(layout.commands(), cast_slice(&batches.commands));
        }
    }

    /// At most how many parts of up to so many words that takes.
    pub(super) fn stale_parts(&self, batches: &SceneBatches, words: usize) -> usize {
        let Stale { moved, replaced, buckets, has_commands, .. } = &self.stale;
        let parts = |length: usize| length.div_ceil(words);
        let values: usize = self.values.iter().map(|it| parts(it.0 / 4)).sum();
        (moved.len() + replaced.len()) * parts(INSTANCE_WORDS)
            + replaced.len() * (1 + values)
            + buckets.len() * parts(BUCKET_WORDS)
            + usize::from(*has_commands) * parts(batches.commands.len())
    }
}
