//! What each part of a `Renderer3d` costs: in a frame's time, and in the lit shader as AMD's driver compiles it.

use std::process::Command;

use twinframe::OcclusionQuality;
use twinframe::prelude::*;

use crate::Result;
use crate::ours::Ours;
use crate::race::{Contestant, Entry, entry};
use crate::report::Figures;

/// The parts that a case has are the words of its name. `plain` has no `Renderer3d`.
const TIMED: [&str; 16] = [
    "plain",
    "hdr",
    "sky",
    "shadows",
    "lamps",
    "lamps lamp_shadows",
    "occlusion_low",
    "occlusion",
    "occlusion_high",
    "fog",
    "bloom",
    "fxaa",
    "msaa",
    "half_scale",
    "glass",
    "glass refraction",
];
const COMPILED: [&str; 12] = [
    "plain",
    "hdr",
    "sky",
    "shadows",
    "lamps",
    "lamps lamp_shadows",
    "occlusion",
    "fog",
    "sky shadows lamps lamp_shadows occlusion fog",
    "sky clearcoat",
    "sky sheen",
    "sky glass refraction",
];

/// Names the one case that a process is to compile.
const VARIABLE: &str = "TWINFRAME_BENCH_CASE";
const MARK: &str = "the material follows";

/// 25 balls on a ground that fills the view.
struct Case {
    renderer: Option<Renderer3d>,
    lamps: Vec<Lamp>,
    material: Material,
    ball: Mesh,
    cube: Mesh,
}

fn place(number: u8, height: f32) -> [f32; 3] {
    [2.0 * f32::from(number % 5) - 4.0, height, 2.0 * f32::from(number / 5) - 4.0]
}

impl Case {
    fn new(resources: &Resources, name: &str) -> Result<Self> {
        let (mut renderer, mut material) = (Renderer3d::new(resources), Material::lit());
        let mut lamps = Vec::new();
        for part in name.split(' ') {
            match part {
                "sky" => _ = renderer.set_sky(Sky::procedural(resources, [0.0, 1.0, 0.0])?),
                "shadows" => _ = renderer.set_shadows(Shadows::default()),
                "lamps" => lamps
                    .extend((0..25).map(|it| Lamp::point(place(it, 1.5), Color::WHITE, 1.0, 2.5))),
                "lamp_shadows" => lamps[12] = lamps[12].shadows(true),
                "occlusion_low" => {
                    _ = renderer.set_ambient_occlusion(
                        AmbientOcclusion::default().quality(OcclusionQuality::Low),
                    )
                }
                "occlusion" => _ = renderer.set_ambient_occlusion(AmbientOcclusion::default()),
                "occlusion_high" => {
                    _ = renderer.set_ambient_occlusion(
                        AmbientOcclusion::default().quality(OcclusionQuality::High),
                    )
                }
                "fog" => _ = renderer.set_fog(Fog::new(Color::WHITE, 0.02)),
                "bloom" => _ = renderer.set_bloom(0.05),
                "fxaa" => _ = renderer.set_fxaa(true),
                "msaa" => _ = renderer.set_samples(4),
                "half_scale" => _ = renderer.set_render_scale(0.5),
                "refraction" => _ = renderer.set_refraction(true),
                "clearcoat" => material = material.clearcoat(1.0, 0.1),
                "sheen" => material = material.sheen(Color::WHITE, 0.5),
                "glass" => material = material.roughness(0.2).transmission(1.0),
                _ => {}
            }
        }
        let [ball, cube] =
            [MeshData::lit_sphere(0.6), MeshData::lit_cube(1.0)].map(|it| resources.mesh(it));
        Ok(Self {
            renderer: (name != "plain").then_some(renderer),
            lamps,
            material,
            ball: ball?,
            cube: cube?,
        })
    }

    /// With the effects of the ground and of the balls, if there are any.
    fn draw(&mut self, frame: &mut Frame, effects: Option<[&Effect; 2]>) {
        frame.set_camera(Camera::perspective(0.8, 0.1, 200.0).look_at([0.0, 7.0, 9.0], [0.0; 3]));
        frame.add_light(Light::ambient(Color::WHITE, 0.3));
        frame.add_light(Light::directional([0.5, -0.7, -0.3], Color::WHITE, 0.7));
        if let Some([ground, balls]) = effects {
            frame.draw(
                &self.cube,
                ground,
                Transform::at(0.0, -0.5, 0.0).stretched([99.0, 1.0, 99.0]),
            );
            (0..25).for_each(|it| {
                frame.draw(&self.ball, balls, Transform::IDENTITY.translated(place(it, 0.6)))
            });
        }
        if let Some(renderer) = &mut self.renderer {
            renderer.render(frame, &self.lamps).expect("its targets are small");
        }
    }
}

pub fn entries() -> Result<Vec<Entry>> {
    let contestant = |name| {
        Ours::new(Config::default(), |resources| {
            let mut case = Case::new(resources, name)?;
            let (ground, balls) =
                (resources.effect(Material::lit())?, resources.effect(case.material.clone())?);
            Ok(Box::new(move |frame, _| case.draw(frame, Some([&ground, &balls]))))
        })
    };
    TIMED.into_iter().map(|name| Ok(entry(name, contestant(name)?))).collect()
}

/// The instructions, the registers and the waves in flight of each case's fragment shader. RADV prints them, so each case is a process.
pub fn shader_statistics() -> Result<Figures> {
    if let Ok(name) = std::env::var(VARIABLE) {
        return compile(&name).map(|()| Figures::new());
    }
    let mut figures = Figures::new();
    for name in COMPILED {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args().skip(1)).env(VARIABLE, name).env("RADV_DEBUG", "shaderstats");
        let printed =
            String::from_utf8(command.env("MESA_SHADER_CACHE_DISABLE", "true").output()?.stderr)?;
        let shaders = printed
            .split_once(MARK)
            .ok_or("the case was not drawn")?
            .1
            .split("Pixel Shader:")
            .skip(1);
        let number = |text: &str, key: &str| {
            text.lines()
                .find_map(|it| it.strip_prefix(key)?.strip_prefix(": ")?.parse::<u32>().ok())
        };
        // A material is compiled for the plain window too, which is the smaller.
        let largest = shaders
            .max_by_key(|it| number(it, "Instructions"))
            .ok_or("RADV printed no statistics")?;
        for key in
            ["Instructions", "VGPRs", "Pre-Sched SGPRs", "Spilled VGPRs", "Subgroups per SIMD"]
        {
            figures.push((
                format!("{name}: {key}"),
                number(largest, key).ok_or("RADV's statistics have changed")?.into(),
            ));
        }
    }
    Ok(figures)
}

fn compile(name: &str) -> Result {
    let mut ours = Ours::new(Config::default().deterministic(true), |resources| {
        let (mut case, resources) = (Case::new(resources, name)?, resources.clone());
        Ok(Box::new(move |frame, number| {
            let effect = (number > 0)
                .then(|| resources.effect(case.material.clone()).expect("it is built in"));
            case.draw(frame, effect.as_ref().map(|it| [it; 2]));
        }))
    })?;
    ours.draw(0).and_then(|()| ours.finish())?;
    eprintln!("{MARK}");
    ours.draw(1).and_then(|()| ours.finish())
}
