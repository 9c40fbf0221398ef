//! Whether memory stays flat over a long run, and bounded under a flood.

use twinframe::Error;
use twinframe::prelude::*;

use crate::Result;
use crate::programs::status_mib;
use crate::report::Figures;

const FRAMES: usize = 1_000_000;

fn mesh(vertices: usize) -> twinframe::Result<MeshData> {
    MeshData::new(vec![ColorVertex::new([0.0; 3], Color::RED); vertices], [0_u16, 1, 2])
}

fn resident_mib() -> Result<f64> {
    status_mib(std::process::id(), "VmRSS:")
}

pub fn run() -> Result<Figures> {
    let mut figures = churn()?;
    figures.extend(flood()?);
    Ok(figures)
}

/// Each frame replaces or remakes a mesh, and every so often another kind of resource.
fn churn() -> Result<Figures> {
    let mut renderer = Renderer::headless([64, 64], Config::default())?;
    let (resources, mut rng) = (renderer.resources().clone(), fastrand::Rng::with_seed(1));
    let mut meshes: Vec<_> =
        (0..1000).map(|_| resources.mesh(mesh(3)?)).collect::<twinframe::Result<_>>()?;
    let picture = || Sprite::upload(&resources, Image::new([8, 8], vec![255; 256])?);
    let (mut effect, mut sprite) = (resources.effect(EffectData::default())?, picture()?);
    let (mut queue, mut figures) = (DrawQueue::new(), Figures::new());
    let mut frozen = queue.freeze(&resources)?;

    for number in 1..=FRAMES {
        let (chosen, data) = (&mut meshes[rng.usize(..1000)], mesh(rng.usize(3..500))?);
        match number % 32 {
            0 => effect = resources.effect(EffectData::default().two_sided(rng.bool()))?,
            8 => sprite = picture()?,
            16 => {
                queue.draw(chosen, &effect, Transform::IDENTITY);
                frozen = queue.freeze(&resources)?;
            }
            it if it % 2 == 0 => chosen.replace(data)?,
            _ => *chosen = resources.mesh(data)?,
        }
        let mut frame = renderer.begin_frame()?;
        meshes[number % 990..][..10]
            .iter()
            .for_each(|it| frame.draw(it, &effect, Transform::IDENTITY));
        frame.draw_frozen(&frozen);
        frame.draw_sprite(sprite.at([0.0; 2]));
        frame.submit()?;

        if [FRAMES / 10, FRAMES / 2, FRAMES].contains(&number) {
            let gpu = renderer.stats().gpu_memory.reserved_bytes as f64 / f64::from(1 << 20);
            figures.push((format!("resident_mib_at_{number}"), resident_mib()?));
            figures.push((format!("gpu_mib_at_{number}"), gpu));
        }
    }
    Ok(figures)
}

/// Meshes of 1 MiB are made, and no frame is drawn to upload them, until one is refused.
fn flood() -> Result<Figures> {
    let renderer = Renderer::headless([64, 64], Config::default().render_thread(false))?;
    let before = resident_mib()?;
    loop {
        match renderer.resources().mesh(mesh(1 << 16)?) {
            Ok(_) => {}
            Err(Error::Backlog) => {
                return Ok(vec![("flood_mib_when_refused".into(), resident_mib()? - before)]);
            }
            Err(error) => return Err(error.into()),
        }
    }
}
