//! Turns a frame's passes into barriers, and into load and store operations.
//!
//! Each pass declares the images that it uses, and how. Passes run in the order given. Between frames
//! every texture is ready to be sampled, so a frame needs to know nothing of the one before.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::renderer::math::Size;
use crate::renderer::util::{footprint, least_room};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageId {
    /// What shaders sample, by the texture's slot.
    Texture(u32),
    /// What a multisampled texture is drawn into.
    Multisampled(u32),
    Swapchain,
    Transient(TransientImage),
}

/// An image from a pool, whose contents do not outlast the frame. Equal ones are the same image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TransientImage {
    pub size: Size,
    pub samples: u32,
    /// If not, it has the window's format.
    pub is_depth: bool,
}

/// Each stands for an image layout, with the stages and accesses that go with it.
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
    Present,
}

/// What a pass finds in an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LoadOp {
    Load,
    /// A colour in linear light, or a depth and three more numbers.
    Clear([f32; 4]),
    DontCare,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ImageUse {
    pub image: ImageId,
    pub access: Access,
    pub load: LoadOp,
    /// Whether what the pass writes can be read later.
    pub store: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub image: ImageId,
    pub from: Access,
    pub to: Access,
    /// Whether the contents may be thrown away.
    pub discards: bool,
}

/// `W` is what a pass does, which has no bearing on its barriers.
pub(crate) struct Schedule<W> {
    /// Each with its part of `uses`, and the part of `barriers` that comes before it.
    passes: Vec<(W, Range<usize>, Range<usize>)>,
    pub uses: Vec<ImageUse>,
    barriers: Vec<Barrier>,
    /// Working memory: each image's last access, and the last of `uses` that wrote it.
    states: FxHashMap<ImageId, (Access, Option<usize>)>,
}
footprint!(Schedule<W>: passes, uses, barriers);

impl<W> Schedule<W> {
    pub const LEAST_BYTES: usize = least_room::<(W, Range<usize>, Range<usize>)>()
        + least_room::<ImageUse>()
        + least_room::<Barrier>();

    pub fn clear(&mut self) {
        self.passes.clear();
        self.uses.clear();
    }

    /// Declares a use by the next pass, and returns its index.
    pub fn add_use(&mut self, image: ImageId, access: Access, load: LoadOp) -> usize {
        self.uses.push(ImageUse { image, access, load, store: false });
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
                let ImageUse { image, access, load, .. } = uses[index];
                let (last, writer) =
                    states.entry(image).or_insert((between_frames(image, access).0, None));
                let discards = load != LoadOp::Load;
                let writes = !matches!(access, Access::Sampled | Access::CopySource);
                if writes || *last != access {
                    barriers.push(Barrier { image, from: *last, to: access, discards });
                }
                if let Some(writer) = writer.filter(|_| !discards) {
                    uses[writer].store = true;
                }
                (*last, *writer) = (access, if writes { Some(index) } else { *writer });
            }
            *own_barriers = start..barriers.len();
        }

        for index in 0..uses.len() {
            let ImageUse { image, access, .. } = uses[index];
            if let Some(((from, writer), to)) =
                states.remove(&image).zip(between_frames(image, access).1)
            {
                writer.into_iter().for_each(|writer| uses[writer].store = true);
                barriers.extend((from != to).then_some(Barrier {
                    image,
                    from,
                    to,
                    discards: false,
                }));
            }
        }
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
fn between_frames(image: ImageId, first_use: Access) -> (Access, Option<Access>) {
    match image {
        ImageId::Texture(_) => (Access::Sampled, Some(Access::Sampled)),
        // It is never anything but an attachment.
        ImageId::Multisampled(_) => (first_use, Some(first_use)),
        ImageId::Swapchain => (Access::Acquired, Some(Access::Present)),
        ImageId::Transient(_) => (Access::Recycled, None),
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
                let index = schedule.add_use(ImageId::Texture(slot), access, load);
                schedule.add_pass(index);
                slot
            }));
            schedule.resolve();

            let mut layouts = FxHashMap::default();
            let mut apply = |barriers: &[Barrier], image| {
                for it in barriers {
                    assert_eq!(layouts.insert(it.image, it.to).unwrap_or(Sampled), it.from);
                }
                layouts.get(&image).copied().unwrap_or(Sampled)
            };
            for (barriers, &index) in schedule.passes() {
                let ImageUse { image, access, load, store } = schedule.uses[index];
                let (before, writes) =
                    (apply(&[], image), matches!(access, ColorAttachment | CopyDestination));
                assert_eq!(apply(barriers, image), access);
                assert_eq!(barriers.len(), usize::from(writes || before != access));
                assert!(barriers.iter().all(|it| it.discards == (load == LoadOp::DontCare)));
                let next = (index + 1..declared.len()).find(|&it| declared[it] == declared[index]);
                assert_eq!(
                    store,
                    writes && next.is_none_or(|it| schedule.uses[it].load == LoadOp::Load)
                );
            }
            apply(schedule.final_barriers(), ImageId::Swapchain);
            assert!(layouts.values().all(|&it| it == Sampled));
        }
    }
}
