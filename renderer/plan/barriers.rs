//! Turns a frame's passes into barriers, and into load and store operations.
//!
//! Each pass declares the images and the buffers that it uses, and how. Passes run in the order given. Between frames
//! every texture is ready to be sampled and every buffer to be read, so a frame needs to know nothing of the one before.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::renderer::data::TextureFormat;
use crate::renderer::math::Size;
use crate::renderer::util::{footprint, least_room};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PassResource {
    /// What shaders sample, by the texture's slot.
    Texture(u32),
    /// What a multisampled texture is drawn into.
    Multisampled(u32),
    Swapchain,
    Transient(TransientImage),
    /// By its slot.
    Buffer(u32),
}

/// An image from a pool, whose contents do not outlast the frame. Equal ones are the same image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TransientImage {
    pub size: Size,
    pub samples: u32,
    /// With none, it has the window's format.
    pub depth: Option<TextureFormat>,
    /// Whether it has the depths of occluders, which a shader reads.
    pub is_sampled: bool,
}

/// Each of an image stands for a layout, with the stages and accesses that go with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// None yet.
    New,
    /// Whatever an earlier frame did to a transient image.
    Recycled,
    Acquired,
    Sampled,
    ColorAttachment,
    DepthAttachment,
    CopySource,
    CopyDestination,
    Storage,
    Present,
    BufferRead,
    BufferWrite,
}

impl Access {
    pub fn writes(self) -> bool {
        !matches!(self, Self::Sampled | Self::CopySource | Self::BufferRead)
    }
}

/// What a pass finds in an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LoadOp {
    Load,
    /// The bits of a colour, or of a depth, a stencil value and two more numbers.
    Clear([u32; 4]),
    DontCare,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ResourceUse {
    pub resource: PassResource,
    pub access: Access,
    pub load: LoadOp,
    /// Whether what the pass writes can be read later.
    pub store: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub resource: PassResource,
    pub from: Access,
    pub to: Access,
    /// Whether the contents may be thrown away.
    pub discards: bool,
}

/// `W` is what a pass does, which has no bearing on its barriers.
pub(crate) struct Schedule<W> {
    /// Each with its part of `uses`, and the part of `barriers` that comes before it.
    passes: Vec<(W, Range<usize>, Range<usize>)>,
    pub uses: Vec<ResourceUse>,
    barriers: Vec<Barrier>,
    /// Working memory: each image's last access, and the last of `uses` that wrote it.
    states: FxHashMap<PassResource, (Access, Option<usize>)>,
}
footprint!(Schedule<W>: passes, uses, barriers);

impl<W> Schedule<W> {
    pub const LEAST_BYTES: usize = least_room::<(W, Range<usize>, Range<usize>)>()
        + least_room::<ResourceUse>()
        + least_room::<Barrier>();

    pub fn clear(&mut self) {
        self.passes.clear();
        self.uses.clear();
    }

    /// Declares a use by the next pass, and returns its index.
    pub fn add_use(&mut self, resource: PassResource, access: Access, load: LoadOp) -> usize {
        self.uses.push(ResourceUse { resource, access, load, store: false });
        self.uses.len() - 1
    }

    /// Adds the pass whose uses have just been declared.
    pub fn add_pass(&mut self, work: W) {
        let start = self.passes.last().map_or(0, |last| last.1.end);
        self.passes.push((work, start..self.uses.len(), 0..0));
    }

    /// Finds the barriers, and which writes must be stored.
    pub fn resolve(&mut self) {
        let Self { passes, uses, barriers, states } = self;
        barriers.clear();
        states.clear();
        for (_, own_uses, own_barriers) in passes {
            let start = barriers.len();
            for index in own_uses.clone() {
                let ResourceUse { resource, access, load, .. } = uses[index];
                let (last, writer) =
                    states.entry(resource).or_insert((between_frames(resource, access).0, None));
                let discards = load != LoadOp::Load;
                let writes = access.writes();
                // The barrier before a pass that writes something serves all its other uses of that.
                if writer.is_some_and(|it| own_uses.contains(&it)) {
                    continue;
                }
                if writes || *last != access {
                    barriers.push(Barrier { resource, from: *last, to: access, discards });
                }
                if let Some(writer) = writer.filter(|_| !discards) {
                    uses[writer].store = true;
                }
                (*last, *writer) = (access, if writes { Some(index) } else { *writer });
            }
            *own_barriers = start..barriers.len();
        }

        for index in 0..uses.len() {
            let ResourceUse { resource, access, .. } = uses[index];
            if let Some(((from, writer), to)) =
                states.remove(&resource).zip(between_frames(resource, access).1)
            {
                writer.into_iter().for_each(|writer| uses[writer].store = true);
                barriers.extend((from != to).then_some(Barrier {
                    resource,
                    from,
                    to,
                    discards: false,
                }));
            }
        }
    }

    pub fn works(&self) -> impl DoubleEndedIterator<Item = &W> {
        self.passes.iter().map(|it| &it.0)
    }

    /// Each with the barriers that come before it.
    pub fn passes(&self) -> impl Iterator<Item = (&[Barrier], &W)> {
        self.passes.iter().map(|(work, _, barriers)| (&self.barriers[barriers.clone()], work))
    }

    /// Those that come after the last pass.
    pub fn final_barriers(&self) -> &[Barrier] {
        &self.barriers[self.passes.last().map_or(0, |last| last.2.end)..]
    }
}

/// How a frame finds an image, and how it must leave it if its contents outlast the frame.
fn between_frames(resource: PassResource, first_use: Access) -> (Access, Option<Access>) {
    match resource {
        PassResource::Texture(_) => (Access::Sampled, Some(Access::Sampled)),
        // It is never anything but an attachment.
        PassResource::Multisampled(_) => (first_use, Some(first_use)),
        PassResource::Swapchain => (Access::Acquired, Some(Access::Present)),
        PassResource::Transient(_) => (Access::Recycled, None),
        PassResource::Buffer(_) => (Access::BufferRead, Some(Access::BufferRead)),
    }
}

impl<W> Default for Schedule<W> {
    fn default() -> Self {
        let (passes, uses, barriers, states) = Default::default();
        Self { passes, uses, barriers, states }
    }
}

#[cfg(test)]
mod tests {
    use super::Access::*;
    use super::*;

    /// Runs random passes on a model of a GPU that has only what the schedule gives it.
    #[test]
    fn every_use_finds_its_layout_and_the_last_write_and_no_barrier_or_store_is_idle() {
        let (mut rng, mut schedule) = (fastrand::Rng::with_seed(14), Schedule::default());
        for _ in 0..2000 {
            schedule.clear();
            let declared = Vec::from_iter((0..rng.usize(1..12)).map(|_| {
                let access =
                    [Sampled, CopySource, ColorAttachment, CopyDestination][rng.usize(..4)];
                let replaces = matches!(access, ColorAttachment | CopyDestination) && rng.bool();
                let (slot, load) =
                    (rng.u32(..3), if replaces { LoadOp::DontCare } else { LoadOp::Load });
                let index = schedule.add_use(PassResource::Texture(slot), access, load);
                schedule.add_pass(index);
                slot
            }));
            schedule.resolve();

            let mut layouts = FxHashMap::default();
            let mut apply = |barriers: &[Barrier], resource| {
                for it in barriers {
                    assert_eq!(layouts.insert(it.resource, it.to).unwrap_or(Sampled), it.from);
                }
                layouts.get(&resource).copied().unwrap_or(Sampled)
            };
            for (barriers, &index) in schedule.passes() {
                let ResourceUse { resource, access, load, store } = schedule.uses[index];
                let (before, writes) =
                    (apply(&[], resource), matches!(access, ColorAttachment | CopyDestination));
                assert_eq!(apply(barriers, resource), access);
                assert_eq!(barriers.len(), usize::from(writes || before != access));
                assert!(barriers.iter().all(|it| it.discards == (load == LoadOp::DontCare)));
                let next = (index + 1..declared.len()).find(|&it| declared[it] == declared[index]);
                assert_eq!(
                    store,
                    writes && next.is_none_or(|it| schedule.uses[it].load == LoadOp::Load)
                );
            }
            apply(schedule.final_barriers(), PassResource::Swapchain);
            assert!(layouts.values().all(|&it| it == Sampled));
        }
    }
}
