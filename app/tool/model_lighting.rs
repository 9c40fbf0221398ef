//! How `twinframe view` lights a model: `--environment`, `--lights`, `--tone-map` and `--exposure`.

use std::path::PathBuf;
use std::str::FromStr;

use twinframe::OcclusionQuality;
use twinframe::glam::{Quat, Vec3};
use twinframe::prelude::*;

use crate::background::Hex;

/// How far surfaces darken each other, in a model of radius 1.
const OCCLUSION_RADIUS: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct ToneMapName(ToneMap);

impl FromStr for ToneMapName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = [
            ("none", ToneMap::None),
            ("neutral", ToneMap::Neutral),
            ("aces", ToneMap::Aces),
            ("agx", ToneMap::Agx),
        ];
        let found = all.into_iter().find(|it| it.0.eq_ignore_ascii_case(text.trim()));
        found.map(|it| Self(it.1)).ok_or("give none, neutral, aces or agx")
    }
}

#[derive(Clone, Copy)]
pub struct Stops(f32);

impl FromStr for Stops {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let stops = text.trim().parse::<f32>().ok().filter(|it| (-64.0..=64.0).contains(it));
        stops.map(Self).ok_or("give a number from -64 to 64")
    }
}

pub struct ModelLighting {
    /// With none of the flags, the model is drawn straight into the window.
    renderer: Option<Renderer3d>,
    has_sky: bool,
    /// The model's own, if they are asked for.
    lamps: Option<Vec<Lamp>>,
}

impl ModelLighting {
    pub fn new(ctx: &Context, model: &Model) -> GameResult<Self> {
        let (resources, path) = (ctx.resources(), ctx.option::<PathBuf>("environment"));
        let (tone_map, stops) =
            (ctx.option::<ToneMapName>("tone-map"), ctx.option::<Stops>("exposure"));
        let (has_sky, lamps) = (path.is_some(), ctx.switch("lights").then(Vec::new));
        if lamps.is_some() && model.tree().lights().is_empty() {
            return Err(ctx.wrong_usage("--lights needs a model that has lights"));
        }
        let is_physical = has_sky || lamps.is_some();
        if !is_physical && tone_map.is_none() && stops.is_none() {
            return Ok(Self { renderer: None, has_sky, lamps });
        }
        let mut renderer = Renderer3d::new(resources);
        renderer
            .set_tone_map(tone_map.map_or(ToneMap::Neutral, |it| it.0))
            .set_exposure(stops.map_or(0.0, |it| it.0))
            .set_refraction(true);
        if let Some(path) = path {
            let sky = Sky::new(resources, TextureData::load(&path)?)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            renderer.set_sky(sky.visible(ctx.option::<Hex>("background").is_none()));
            renderer.set_ambient_occlusion(
                AmbientOcclusion::default()
                    .radius(OCCLUSION_RADIUS)
                    .quality(OcclusionQuality::High),
            );
        }
        // The camera's own planes keep the cascades close round the model.
        renderer.set_shadows(is_physical.then(|| Shadows::default().distance(1e9)));
        Ok(Self { renderer: Some(renderer), has_sky, lamps })
    }

    /// Lights what the frame has: a model that was drawn with this transform, seen by a camera with this rotation.
    pub fn render(
        &mut self,
        frame: &mut Frame,
        (model, transform): (&Model, Transform),
        rotation: Quat,
    ) -> GameResult {
        if let Some(lamps) = &mut self.lamps {
            lamps.clear();
            lamps.extend(Lamp::add_model_lights(frame, model, transform));
        } else if !self.has_sky {
            // These turn with the camera, so that no side is dark.
            frame.add_light(Light::ambient(Color::WHITE, 0.3));
            for (way, intensity) in
                [(Vec3::new(0.5, -0.6, -0.7), 0.7), (Vec3::new(-0.8, 0.2, -0.3), 0.15)]
            {
                frame.add_light(Light::directional(rotation * way, Color::WHITE, intensity));
            }
        }
        if let Some(renderer) = &mut self.renderer {
            renderer.render(frame, self.lamps.as_deref().unwrap_or_default())?;
        }
        Ok(())
    }
}
