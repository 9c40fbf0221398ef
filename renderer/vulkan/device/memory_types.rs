//! Which of a device's memory types each use of memory should get, and which it may fall back to.

use ash::vk::{self, MemoryPropertyFlags as Flags};

/// Without a resizable BAR the CPU can write only this much video memory, which the driver needs too.
const SMALL_BAR: u64 = 256 << 20;

/// No one stream takes more than this fraction of its heap.
const STREAM_SHARE: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemoryUsage {
    /// Only the GPU touches it.
    GpuOnly,
    /// An attachment that need never leave a tile.
    Transient,
    /// The CPU writes it for each frame, and shaders read it.
    Stream,
    /// The CPU writes it, and the GPU copies it once.
    Staging,
    /// The GPU writes it, and the CPU reads it.
    Readback,
}

impl MemoryUsage {
    /// The types that could hold it, the best first.
    pub fn types(
        self,
        memory: &vk::PhysicalDeviceMemoryProperties,
        requirements: vk::MemoryRequirements,
    ) -> impl Iterator<Item = (u32, Flags)> {
        let mut costs = [None; vk::MAX_MEMORY_TYPES];
        for (index, it) in memory.memory_types_as_slice().iter().enumerate() {
            let heap = memory.memory_heaps[it.heap_index as usize].size;
            if requirements.memory_type_bits >> index & 1 == 1 && requirements.size <= heap {
                let is_large = requirements.size > heap / STREAM_SHARE;
                let cost = self.cost(it.property_flags, is_large, heap <= SMALL_BAR);
                costs[index] = cost.map(|cost| (cost, index as u32, it.property_flags.as_raw()));
            }
        }
        costs.sort_unstable();
        costs.into_iter().flatten().map(|(_, index, flags)| (index, Flags::from_raw(flags)))
    }

    /// What is wrong with a type, the gravest first. It is `None` for one that will not do.
    fn cost(self, flags: Flags, is_large: bool, is_small_heap: bool) -> Option<[bool; 3]> {
        let [local, visible, coherent, cached, lazy] = [
            Flags::DEVICE_LOCAL,
            Flags::HOST_VISIBLE,
            Flags::HOST_COHERENT,
            Flags::HOST_CACHED,
            Flags::LAZILY_ALLOCATED,
        ]
        .map(|it| flags.contains(it));
        let needs_feature = flags.intersects(Flags::PROTECTED | Flags::DEVICE_COHERENT_AMD);
        let is_mappable = visible && coherent;
        let is_bar = local && visible && is_small_heap;
        let (will_do, cost) = match self {
            Self::GpuOnly | Self::Transient if is_bar => (true, [true; 3]),
            Self::GpuOnly => (!lazy, [!local, local && visible, cached]),
            Self::Transient => (true, [!local, !lazy, local && visible]),
            Self::Stream => (is_mappable, [!local || is_large, local, cached]),
            Self::Staging => (is_mappable, [local, cached, false]),
            Self::Readback => (is_mappable, [!cached, local, false]),
        };
        (will_do && !needs_feature).then_some(cost)
    }
}

#[cfg(test)]
mod tests {
    use super::MemoryUsage::*;
    use super::*;

    const MAPPED: Flags =
        Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());

    /// Each type has a heap of its own, of so many MiB.
    fn order(types: &[(Flags, u64)], usage: MemoryUsage, mebibytes: u64) -> Vec<u32> {
        let mut memory = vk::PhysicalDeviceMemoryProperties::default();
        (memory.memory_type_count, memory.memory_heap_count) = (types.len() as _, types.len() as _);
        for (index, &(property_flags, size)) in types.iter().enumerate() {
            memory.memory_types[index] = vk::MemoryType { property_flags, heap_index: index as _ };
            memory.memory_heaps[index].size = size << 20;
        }
        let needs = vk::MemoryRequirements::default().size(mebibytes << 20).memory_type_bits(!0);
        usage.types(&memory, needs).map(|it| it.0).collect()
    }

    #[test]
    fn a_small_bar_is_kept_for_small_streams_and_full_video_memory_falls_back_to_host_memory() {
        let card = [
            (MAPPED | Flags::HOST_CACHED, 16_000),
            (Flags::DEVICE_LOCAL | MAPPED, 256),
            (Flags::DEVICE_LOCAL | Flags::DEVICE_COHERENT_AMD, 8000),
            (Flags::DEVICE_LOCAL, 8000),
            (MAPPED, 16_000),
        ];
        assert_eq!(order(&card, GpuOnly, 1), [3, 4, 0, 1]);
        assert_eq!(order(&card, GpuOnly, 300), [3, 4, 0]);
        assert_eq!(order(&card, Stream, 16), [1, 4, 0]);
        assert_eq!(order(&card, Stream, 17), [4, 0, 1]);
        assert_eq!(order(&card, Staging, 4), [4, 0, 1]);
        assert_eq!(order(&card, Readback, 4), [0, 4, 1]);
    }

    #[test]
    fn only_transient_attachments_get_lazily_allocated_memory() {
        let local = Flags::DEVICE_LOCAL;
        let tiler = [(local | MAPPED, 4000), (local | Flags::LAZILY_ALLOCATED, 4000)];
        assert_eq!(order(&tiler, Transient, 8), [1, 0]);
        for usage in [GpuOnly, Stream, Staging, Readback] {
            assert_eq!(order(&tiler, usage, 8), [0]);
        }
    }
}
