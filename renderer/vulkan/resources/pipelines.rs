//! The pipelines that effects share, which workers build.
//!
//! Equal [`PipelineData`] has one number. Those that differ only in dynamic state belong to one
//! *family*, which has a pipeline for each kind of target that it is drawn into, or is likely to be.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::{Family, Formats, Interner, Layouts, Lease, Pipeline, PipelineCache, Variant};
use crate::renderer::data::{PipelineData, RenderState, WhenNotReady};
use crate::renderer::error::{Error, Label, Result};
use crate::renderer::records::{DepthTraits, Phase, SpriteFeatures};
use crate::renderer::util::{Priority, Workers, footprint};
use crate::renderer::vulkan::device::Device;

/// So many of the latest kinds of target are guessed from.
const MOST_KINDS: usize = 16;

pub(crate) struct Pipelines {
    states: Interner<(u32, RenderState, WhenNotReady), State>,
    families: Interner<PipelineData, Family>,
    /// After the families, whose builds are then cancelled, and before the layouts, which a build needs.
    pub workers: Workers,
    /// The families that have a build on its way.
    building: Vec<u32>,
    /// Where effects have been drawn. Others like them will probably be drawn there too.
    kinds: Vec<Kind>,
    /// Whether every draw waits for its pipeline, whatever its effect says.
    pub always_waits: bool,
    /// The time that frames have spent on that.
    pub waited: Duration,
    pub layouts: Layouts,
    pub cache: PipelineCache,
}
footprint!(Pipelines: states, families, building, kinds);

/// An effect's phase, and whether it draws sprites.
type Role = (Phase, bool);

/// A role, a kind of target, whether it was in a depth pass, and the parts of the view's lighting.
type Kind = (Role, Formats, bool, u8);

struct State {
    state: RenderState,
    family: u32,
    when_not_ready: WhenNotReady,
    role: Role,
    /// That of the effect that first had it.
    variant: Variant,
    has_depth_pass: bool,
    /// A number, as this one has.
    stand_in: Option<(u32, Lease)>,
    _family: Lease,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>, cache: Option<&Path>, always_waits: bool) -> Result<Self> {
        let (layouts, cache) = (Layouts::new(device)?, PipelineCache::open(device, cache)?);
        let (workers, (building, kinds, waited)) = (Workers::new(always_waits), Default::default());
        let (states, families) = (Interner::new(), Interner::new());
        Ok(Self {
            states,
            families,
            workers,
            building,
            kinds,
            always_waits,
            waited,
            layouts,
            cache,
        })
    }

    /// The number for `data`, with its pipelines for `targets`, and for others that it is likely to meet, on their way.
    pub fn acquire(
        &mut self,
        (data, when_not_ready): (&PipelineData, WhenNotReady),
        label: &Label,
        (targets, variant): (&[Formats], Variant),
    ) -> Result<(u32, Lease)> {
        // It may be another device than the one that the effect was checked for.
        data.check_on(&self.cache.raw.device.adapter.info)?;
        let when_not_ready = if self.always_waits || !data.can_be_left_out() {
            WhenNotReady::Wait
        } else {
            when_not_ready
        };
        let stand_in = (when_not_ready == WhenNotReady::StandIn).then(|| data.stand_in()).flatten();
        let stand_in = stand_in.map(|it| {
            let label = Some("stand-in".into());
            self.acquire((&it, WhenNotReady::Wait), &label, (targets, Variant::new(false)))
        });
        let stand_in = stand_in.transpose()?;

        let shared = PipelineData { state: RenderState::default(), ..data.clone() };
        let (family, lease) = self.families.acquire(&shared, || Family::new(&shared, label));
        let (number, lease) =
            self.states.acquire(&(family, data.state, when_not_ready), || State {
                state: data.state,
                family,
                when_not_ready,
                role: (data.phase(), data.draws_sprites),
                variant,
                has_depth_pass: DepthTraits::of(data).has(DepthTraits::OCCLUDES),
                stand_in,
                _family: lease,
            });
        let started = targets.iter().try_for_each(|&it| self.prepare(number, it, variant));
        (0..self.kinds.len()).for_each(|kind| self.guess(number, self.kinds[kind]));
        started.map(|()| (number, lease))
    }

    /// Starts a build, unless there is one.
    pub fn prepare(&mut self, number: u32, formats: Formats, variant: Variant) -> Result<()> {
        self.start(self.state(number).family, (formats, variant), Priority::High).map(drop)
    }

    fn guess(&mut self, number: u32, (role, formats, is_depth_pass, lighting): Kind) {
        let (state, family) = (self.state(number), self.family(number));
        let is_likely = state.role == role && (state.has_depth_pass || !is_depth_pass);
        if is_likely && !family.is_particular && !family.data.is_compute {
            let lighting = if family.uses_lighting { lighting } else { 0 };
            let key = (formats, Variant { is_depth_pass, lighting, ..state.variant });
            // A draw that needs it will try again, and report the failure.
            self.start(state.family, key, Priority::Low).ok();
        }
    }

    /// Returns its place among the family's builds.
    fn start(&mut self, number: u32, key: (Formats, Variant), priority: Priority) -> Result<usize> {
        let family = &mut self.families.values[number as usize];
        let was_building = family.is_building();
        let place =
            family.start(key, (&mut self.layouts, &self.cache), (&mut self.workers, priority))?;
        self.building.extend((family.is_building() && !was_building).then_some(number));
        Ok(place)
    }

    /// The pipeline, unless it is not built yet and the draw is not to wait for it.
    #[inline]
    pub fn get(
        &mut self,
        number: u32,
        formats: Formats,
        variant: Variant,
    ) -> Result<Option<Pipeline>> {
        let waits = self.state(number).when_not_ready == WhenNotReady::Wait;
        self.find(number, (formats, variant), waits)
    }

    /// The same for a depth pass or an occlusion pass, which changes no pixel and so is not worth a wait. It must not
    /// hide anything behind a draw that is left out of the `color` pass.
    pub fn get_for_depth(
        &mut self,
        number: u32,
        [color, formats]: [Formats; 2],
        variant: Variant,
    ) -> Result<Option<Pipeline>> {
        let is_drawn =
            self.get(number, color, Variant { is_depth_pass: false, ..variant })?.is_some();
        Ok(self
            .find(number, (formats, Variant { lighting: 0, ..variant }), self.always_waits)?
            .filter(|_| is_drawn))
    }

    /// What draws in place of one that is not built yet, if anything does.
    pub fn stand_in(
        &mut self,
        number: u32,
        formats: Formats,
        is_call: bool,
    ) -> Result<Option<Pipeline>> {
        let Some(&(stand_in, _)) =
            self.state(number).stand_in.as_ref().filter(|_| formats.is_usual)
        else {
            return Ok(None);
        };
        self.get(stand_in, formats, Variant { is_call, ..Variant::new(false) })
    }

    fn find(
        &mut self,
        number: u32,
        mut key: (Formats, Variant),
        waits: bool,
    ) -> Result<Option<Pipeline>> {
        // A GPU skips a branch that no pixel takes, so more pipelines would only make it stutter.
        if self.cache.raw.device.adapter.properties.device_type != vk::PhysicalDeviceType::CPU {
            key.1.sprites =
                SpriteFeatures { is_srgb: key.1.sprites.is_srgb, ..SpriteFeatures::ALL };
        }
        let &State { state, family, role, .. } = self.state(number);
        let lighting = key.1.lighting;
        if !self.families.values[family as usize].uses_lighting {
            key.1.lighting = 0;
        }
        if let Some(known) = self.families.values[family as usize].drawn(key, state) {
            return Ok(Some(known));
        }
        let (place, began) = (self.start(family, key, Priority::High)?, Instant::now());
        let built = self.families.values[family as usize].draw(place, state, waits);
        self.waited += began.elapsed();
        self.note_kind((role, key.0, key.1.is_depth_pass, lighting));
        built
    }

    fn note_kind(&mut self, kind: Kind) {
        if kind.1.is_usual && !self.kinds.contains(&kind) {
            self.kinds.drain(..usize::from(self.kinds.len() == MOST_KINDS));
            self.kinds.push(kind);
            for number in Vec::from_iter(self.states.values.iter().map(|it| it.0 as u32)) {
                self.guess(number, kind);
            }
        }
    }

    /// Takes the pipelines that have been built since the last call. So none turns up in the middle of a frame.
    /// Returns whether a family has got its last, and the first failure of one that was asked for.
    pub fn poll(&mut self) -> (bool, Option<Error>) {
        let (before, mut failure) = (self.building.len(), None);
        self.building.retain(|&number| {
            self.families.values.get_mut(number as usize).is_some_and(|family| {
                family.poll(&mut failure);
                family.is_building()
            })
        });
        (self.building.len() < before, failure)
    }

    /// Destroys those that nobody has a lease on.
    pub fn collect(&mut self) {
        // The second time, the stand-ins of the first.
        (0..2).for_each(|_| self.states.collect());
        self.families.collect();
    }

    fn state(&self, number: u32) -> &State {
        &self.states.values[number as usize]
    }

    pub(super) fn family(&self, number: u32) -> &Family {
        &self.families.values[self.state(number).family as usize]
    }

    /// Without its dynamic state.
    pub fn data(&self, number: u32) -> &PipelineData {
        &self.family(number).data
    }

    pub fn is_particular(&self, number: u32) -> bool {
        self.family(number).is_particular
    }

    pub fn is_any_building(&self) -> bool {
        !self.building.is_empty()
    }

    /// All of them, and those that are not built yet.
    pub fn counts(&self) -> [usize; 2] {
        let each = self.families.values.iter().map(|it| it.1.counts());
        each.fold([0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]])
    }
}
