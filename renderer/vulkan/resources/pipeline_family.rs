//! The pipelines of one set of shaders and fixed state: one for each kind of target, each built by a task.

use std::sync::Arc;

use ash::vk;

use super::{BuiltPipeline, Formats, Layout, Layouts, PipelineCache, Variant, build_pipeline};
use crate::renderer::data::{PipelineData, RenderState};
use crate::renderer::error::{Error, Label, Result};
use crate::renderer::records::Phase;
use crate::renderer::shader::{Scalar, built_in_shader};
use crate::renderer::util::{Priority, Task, Workers};

/// A pipeline, and what it takes to feed it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pipeline {
    pub raw: vk::Pipeline,
    pub state: RenderState,
    pub layout: Layout,
    pub variant: Variant,
    /// Of each draw's own values.
    pub value_bytes: usize,
}

pub(crate) struct Family {
    builds: Vec<Build>,
    /// With the default dynamic state.
    pub data: Arc<PipelineData>,
    /// That of the effect that first had it.
    label: Label,
    value_bytes: usize,
    /// Whether it does not [suit any view](PipelineData::suits_any_view).
    pub is_particular: bool,
    pub uses_lighting: bool,
}

struct Build {
    key: (Formats, Variant),
    layout: Layout,
    task: Task<Result<BuiltPipeline>>,
    /// The task's result, once that has been taken.
    raw: Option<vk::Pipeline>,
    is_guess: bool,
    is_drawn: bool,
}

impl Family {
    pub fn new(data: &PipelineData, label: &Label) -> Self {
        let (value_bytes, is_particular) = (data.per_draw_bytes(), !data.suits_any_view());
        Self {
            builds: Vec::new(),
            data: Arc::new(data.clone()),
            label: label.clone(),
            value_bytes,
            is_particular,
            uses_lighting: data.uses_lighting(),
        }
    }

    /// Returns the build's place. A guess has the low priority.
    pub fn start(
        &mut self,
        key @ (_, variant): (Formats, Variant),
        (layouts, cache): (&mut Layouts, &PipelineCache),
        (workers, priority): (&mut Workers, Priority),
    ) -> Result<usize> {
        let is_guess = matches!(priority, Priority::Low);
        if let Some(place) = self.builds.iter().position(|it| it.key == key) {
            let known = &mut self.builds[place];
            if !is_guess && std::mem::take(&mut known.is_guess) && known.raw.is_none() {
                workers.queue(&known.task, priority);
            }
            return Ok(place);
        }
        let layout = layouts.get(
            &self.data.slot_uses(),
            variant.is_indexed,
            self.data.samples_lighting(variant.lighting),
        )?;
        let (data, cache, label) = (self.data.clone(), cache.raw.clone(), self.label.clone());
        let task = Task::new(move || {
            let data = (&data.for_variant(variant), data.alpha_switches());
            let built = build_pipeline(&cache, layout.pipeline, data, key);
            built
                .inspect(|it| cache.device.name(**it, label.as_deref()))
                .map_err(|it| it.about(label))
        });
        workers.queue(&task, priority);
        self.builds.push(Build { key, layout, task, raw: None, is_guess, is_drawn: false });
        Ok(self.builds.len() - 1)
    }

    /// One that has been drawn with before.
    #[inline]
    pub fn drawn(&self, key: (Formats, Variant), state: RenderState) -> Option<Pipeline> {
        let &Build { layout, raw, .. } =
            self.builds.iter().find(|it| it.is_drawn && it.key == key)?;
        Some(Pipeline { raw: raw?, state, layout, variant: key.1, value_bytes: self.value_bytes })
    }

    /// One that fails is forgotten, so the next draw tries again.
    pub fn draw(
        &mut self,
        place: usize,
        state: RenderState,
        waits: bool,
    ) -> Result<Option<Pipeline>> {
        let build = &mut self.builds[place];
        if waits {
            match build.task.wait().as_deref().map_err(Error::clone) {
                Ok(&raw) => build.raw = Some(raw),
                Err(error) => {
                    self.builds.remove(place);
                    return Err(error);
                }
            }
        }
        build.is_drawn = true;
        let key = build.key;
        Ok(self.drawn(key, state))
    }

    pub fn poll(&mut self, failure: &mut Option<Error>) {
        self.builds.retain_mut(|build| match build.task.result() {
            Some(Err(error)) => {
                *failure = failure.take().or((!build.is_guess).then(|| error.clone()));
                false
            }
            built => {
                build.raw = built.and_then(|it| it.as_deref().ok()).copied();
                true
            }
        });
    }

    pub fn is_building(&self) -> bool {
        self.builds.iter().any(|it| it.raw.is_none())
    }

    /// The kinds of target that it has been asked for, each with whether it has been drawn into one.
    pub fn targets(&self) -> impl Iterator<Item = (Formats, bool)> {
        self.builds.iter().filter(|it| !it.is_guess).map(|it| (it.key.0, it.is_drawn))
    }

    /// All its pipelines, and those that are not built yet.
    pub fn counts(&self) -> [usize; 2] {
        [self.builds.len(), self.builds.iter().filter(|it| it.raw.is_none()).count()]
    }
}

impl PipelineData {
    /// With the twin of its built-in fragment shader, if the variant indexes the texture table or has lighting.
    pub(crate) fn for_variant(&self, variant: Variant) -> Self {
        let is_shaded = variant.lighting != 0 && self.is_basic_lit_material();
        let fragment = match (self.fragment.name(), is_shaded, variant.is_indexed) {
            (_, false, false) => self.fragment.clone(),
            _ if self.draws_sprites => built_in_shader!("sprite_indexed.frag"),
            ("lit.frag", false, _) => built_in_shader!("lit_indexed.frag"),
            ("lit.frag", _, false) => built_in_shader!("shaded.frag"),
            ("lit.frag", ..) => built_in_shader!("shaded_indexed.frag"),
            ("lit_masked.frag", false, _) => built_in_shader!("lit_masked_indexed.frag"),
            ("lit_masked.frag", _, false) => built_in_shader!("shaded_masked.frag"),
            ("lit_masked.frag", ..) => built_in_shader!("shaded_masked_indexed.frag"),
            ("unlit.frag", ..) => built_in_shader!("unlit_indexed.frag"),
            ("unlit_masked.frag", ..) => built_in_shader!("unlit_masked_indexed.frag"),
            (other, ..) => unreachable!("{other} is no material's shader"),
        };
        Self { fragment, ..self.clone() }
    }

    /// What a shader writes to memory is data, and not only a picture that the next frame replaces.
    pub(super) fn can_be_left_out(&self) -> bool {
        !self.is_compute && self.stages().all(|it| !it.0.interface().writes_memory())
    }

    /// Only an opaque mesh with positions and no pose has one. Anything else would cover what it should not.
    pub(super) fn stand_in(&self) -> Option<Self> {
        let position = self.layout.attribute(0)?;
        let is_mesh = !self.needs_draw_call()
            && !self.vertex.interface().is_posed()
            && self.vertex != built_in_shader!("fullscreen.vert");
        let fits =
            is_mesh && self.phase() == Phase::Opaque && position.format.shape().0 == Scalar::Float;
        fits.then(|| Self {
            vertex: built_in_shader!("stand_in.vert"),
            fragment: built_in_shader!("vertex_color.frag"),
            output: <_>::default(),
            material: None,
            surface: None,
            ..self.clone()
        })
    }
}
