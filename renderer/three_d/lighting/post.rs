//! From the scene's light to the view's own target: the user's passes, bloom, the tone map and FXAA.

use bytemuck::{Pod, Zeroable};

use super::bloom::Bloom;
use super::passes::{Shape, Target, draw_pass, fullscreen, kit_shader, made_once};
use super::settings::{PassStage, ToneMap};
use crate::{
    Blend, Color, Effect, Frame, Resources, Result, TakenView, Texture, TextureFormat, View,
};

/// `Settings` in `tone_map.frag`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ToneConstants {
    exposure: f32,
    bloom: f32,
    tone_map: u32,
}

/// Settings that have been checked.
#[derive(Clone, Copy)]
pub(super) struct PostSettings<'a> {
    /// A factor.
    pub exposure: f32,
    pub bloom: f32,
    pub tone_map: ToneMap,
    pub has_fxaa: bool,
    /// The user's own.
    pub passes: &'a [(PassStage, Effect)],
}

#[derive(Debug, Default)]
pub(super) struct PostPasses {
    bloom: Option<Bloom>,
    tone_map: Option<Effect>,
    fxaa: Option<Effect>,
    /// Passes take turns with the two of each pair: before the tone map, and after it.
    bright: [Target; 2],
    mapped: [Target; 2],
}

impl PostPasses {
    /// There is a `depth` if there are passes of the user's own.
    #[track_caller]
    pub fn draw(
        &mut self,
        (frame, resources): (&mut Frame, &Resources),
        scene: &TakenView,
        (picture, depth): (&Texture, Option<&Texture>),
        PostSettings { exposure, bloom, tone_map, has_fxaa, passes }: PostSettings,
    ) -> Result<()> {
        let own = |stage| passes.iter().filter(move |it| it.0 == stage).map(|it| &it.1);
        let onto = |target: Texture| {
            View::new().target(&target).camera(scene.camera).background(Color::TRANSPARENT)
        };
        let (size, mut picture) = (picture.size(), picture.clone());
        self.bright
            .iter_mut()
            .skip(own(PassStage::BeforeBloom).count())
            .for_each(|it| *it = Target::default());
        for (number, effect) in own(PassStage::BeforeBloom).enumerate() {
            let target = self.bright[number % 2]
                .get(resources, Shape::new(size, TextureFormat::Rgba16Float), "post pass")?
                .clone();
            draw_pass(
                frame,
                onto(target.clone()),
                effect,
                &[&picture, depth.unwrap_or(&picture)],
                &(),
            );
            picture = target;
        }

        self.bloom.take_if(|_| bloom == 0.0);
        let blurred = match bloom > 0.0 {
            true => made_once(&mut self.bloom, || Bloom::new(resources))?.draw(
                (frame, resources),
                &picture,
                exposure,
            )?,
            false => &picture,
        }
        .clone();

        let over =
            |shader, label| resources.effect(fullscreen(shader, label).blend(Blend::Premultiplied));
        let mapping =
            &*made_once(&mut self.tone_map, || over(kit_shader!("tone_map.frag"), "tone map"))?;
        let fxaa = has_fxaa
            .then(|| made_once(&mut self.fxaa, || over(kit_shader!("antialias.frag"), "FXAA")))
            .transpose()?;
        // The passes after the tone map see the background too, if nothing can show through it.
        let background =
            scene.background.filter(|it| it.a >= 1.0 && it.r.max(it.g).max(it.b) <= 1.0);
        // If something can, the last pass must blend, which one of the user's own may not.
        let copy = own(PassStage::AfterToneMap).next().filter(|_| background.is_none());
        let last = fxaa.map(|it| &*it).or(copy.map(|_| mapping));
        let passes = [mapping].into_iter().chain(own(PassStage::AfterToneMap)).chain(last);
        let count = passes.clone().count();
        self.mapped.iter_mut().skip(count - 1).for_each(|it| *it = Target::default());
        let mut constants = ToneConstants { exposure, bloom, tone_map: tone_map as u32 };
        for (number, effect) in passes.enumerate() {
            let target = (number + 1 < count).then(|| {
                self.mapped[number % 2].get(
                    resources,
                    Shape::new(size, TextureFormat::Srgba8),
                    "tone-mapped",
                )
            });
            let target = target.transpose()?.cloned();
            let view = target.clone().map_or_else(
                || scene.resumed.clone().layers(u32::MAX),
                |it| onto(it).background(background.unwrap_or(Color::TRANSPARENT)),
            );
            let second = if number == 0 { &blurred } else { depth.unwrap_or(&picture) };
            draw_pass(frame, view, effect, &[&picture, second], &constants);
            picture = target.unwrap_or(picture);
            constants = ToneConstants { exposure: 1.0, bloom: 0.0, tone_map: ToneMap::None as u32 };
        }
        Ok(())
    }
}
