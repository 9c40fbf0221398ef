//! Fails each fallible call in turn, through start-up, frames with uploads, materials, a pose, a scene, a lit view, passes, queries, a capture and rewind, a resize and shutdown.

use std::rc::Rc;

use ash::vk::Result as Code;
use twinframe::Error;
use twinframe::prelude::*;
use winit::dpi::PhysicalSize;
use winit::window::Window;

use super::scene::{Scene, square};
use super::seam::{self, CALLS, Call, HOST_MEMORY, LOST, MEMORY, NO_SURFACE, STALE, SUBOPTIMAL};
use crate::support::*;

fn resize(window: &Window, height: u32) -> [u32; 2] {
    _ = window.request_inner_size(PhysicalSize::new(SIDE, height));
    window.inner_size().into()
}

/// Goes on for as long as errors are not fatal. Returns them all, and the last picture.
fn live(window: &Rc<Window>, config: Config) -> (Vec<Error>, Option<Image>) {
    let mut renderer = match Renderer::new(window.clone(), resize(window, 40), config) {
        Ok(renderer) => renderer,
        Err(error) => return (vec![error], None),
    };
    let (mut errors, mut picture) = (Vec::new(), None);
    let mut play = || {
        let mut note = |outcome: twinframe::Result<()>| match outcome {
            Err(error) if error.is_fatal() => Err(error),
            other => {
                errors.extend(other.err());
                Ok(())
            }
        };
        let scene = Scene::new(renderer.resources())?;
        let unkept = renderer.resources().mesh(square(Color::RED).keep_source(false))?;
        let speck = renderer.resources().mesh(MeshData::lit_rectangle(0.001, 0.001))?;
        let material = renderer.resources().effect(Material::unlit().color_map(&scene.texture))?;
        let resources = renderer.resources().clone();
        let objects = resources.scene("objects")?;
        let id = objects.insert(&speck, &material, Transform::IDENTITY)?;
        for number in 0..3 {
            renderer.timeline().set_capacity(if number == 1 { 100 } else { 0 });
            if number == 1 {
                // Enough to make the pool grow.
                let vertices = vec![ColorVertex::new([0.0; 3], Color::RED); 20_000];
                renderer.resources().mesh(MeshData::new(vertices, [0, 1, 2])?)?;
            } else if number == 2 {
                note(renderer.wait_idle())?;
                renderer.resize(resize(window, SIDE))?;
            }
            let mut frame = renderer.begin_frame()?;
            if number < 2 {
                objects.set_instance(id, Transform::at(0.5, 0.0, 0.0))?;
                frame.draw_scene(&objects);
            }
            if number == 0 {
                let posed = PosedModel::new(&resources.model(Gltf::rigged().load())?);
                posed.draw(&mut frame, Transform::IDENTITY.scaled(0.001));
                let passes = Passes::new(&resources)?;
                drop((frame.read_queries(), frame.read_pass_times()));
                drop(frame.read_buffer::<u32>(&passes.frames, ..));
                passes.draw(&mut frame);
                frame.begin_view(View::new());
            }
            if number == 2 {
                frame.set_camera_2d(Camera2d::new().blend_in_srgb(true));
                frame.fill_circle([1.0; 2], 1.0, Color::RED);
                // It has to be read back.
                drop(frame.capture());
                frame.draw(&unkept, &scene.plain, Transform::IDENTITY);
            }
            if number == 1 {
                let mut lit = Renderer3d::new(&resources);
                frame.begin_view(View::new().viewport([0, 0, 2, 2]));
                frame.draw(&speck, &material, Transform::IDENTITY);
                lit.set_samples(1).render(&mut frame, &[])?;
                frame.begin_view(View::new());
                // Enough, in two views, for the GPU to gather them.
                (0..2048).for_each(|_| frame.draw(&speck, &material, Transform::IDENTITY));
                let list = frame.make_list();
                frame.begin_view(View::new());
                frame.draw_list(list);
            }
            // So that rewind takes a keyframe, and reads back what the first frame has left.
            frame.set_time(if number == 2 { 2.0 } else { 0.0 }, 0.0);
            scene.draw(&mut frame);
            note(frame.submit())?;
        }
        // The first may go down with the device.
        for _ in 0..2 {
            if picture.is_none() {
                note(scene.shoot(&mut renderer).map(|it| picture = it.wait().ok()))?;
            }
        }
        note(renderer.wait_idle())
    };
    let played = play();
    errors.extend(played.err().into_iter().chain(renderer.shutdown().err()));
    // A frame that has been seen can be captured, whatever came after it.
    assert!(renderer.rewind().capture().is_ok() || picture.is_none(), "{errors:?}");
    (errors, picture)
}

/// Does every `parts`th point, and prints a line for each that it reaches.
pub fn run(part: usize, parts: usize) {
    let event_loop = winit::event_loop::EventLoop::new().unwrap();
    #[expect(deprecated, reason = "this window needs no events")]
    let window = Rc::new(event_loop.create_window(Default::default()).unwrap());
    let folder = Folder::new();
    let config =
        config().pipeline_cache(folder.path("pipelines")).rewind(std::time::Duration::ZERO);

    seam::play(Call::run);
    let (errors, picture) = live(&window, config.clone());
    assert_eq!((errors, picture.as_ref().map(Scene::colors)), (vec![], Some(Scene::WHOLE)));
    let points = CALLS.iter().flat_map(|&(name, codes)| {
        (0..seam::count(name))
            .flat_map(move |number| codes.iter().map(move |&code| (name, number, code)))
    });

    let mut exhausted = "";
    for (turn, (name, number, code)) in
        Vec::from_iter(points).into_iter().skip(part).step_by(parts).enumerate()
    {
        if name == exhausted {
            continue;
        }
        seam::play(move |call| match (call.name, call.number) == (name, number) {
            true => call.fail(code),
            false => call.run(),
        });
        let (errors, picture) = live(&window, config.clone().render_thread(turn % 3 > 0));
        let point = format!("{name} number {number} gave {code:?}: {errors:?}");
        seam::assert_clean(&point);

        let is_hiccup = matches!(code, LOST | STALE | SUBOPTIMAL) && name != "vkCreateDevice"
            || code == Code::TIMEOUT && name == "vkAcquireNextImageKHR";
        assert!(errors.is_empty() || !is_hiccup, "{point}");
        assert!(
            !errors.is_empty() || picture.as_ref().map(Scene::colors) == Some(Scene::WHOLE),
            "{point}"
        );
        // Of the four frames, one may go unseen.
        assert!(!errors.is_empty() || seam::count("vkQueuePresentKHR") >= 3, "{point}");
        for error in &errors {
            let is_fitting = match error {
                Error::Stopped(cause) => matches!(**cause, Error::OutOfMemory { .. }),
                Error::OutOfMemory { .. } | Error::Capture { .. } => {
                    matches!(code, MEMORY | HOST_MEMORY)
                }
                Error::DeviceLost { .. } => code == LOST,
                Error::WindowLost { .. } => code == NO_SURFACE,
                Error::GpuTimeout { .. } => code == Code::TIMEOUT,
                Error::UnusableWindow { .. } => name == "vkCreateXlibSurfaceKHR",
                // What a call for a resource gives after a fatal error.
                Error::ShutDown => errors.len() > 1,
                _ => false,
            };
            assert!(is_fitting, "{point}");
        }
        if seam::count(name) > number {
            println!("{point}");
        } else if seam::count(name) + 4 < number {
            // How often a fence is polled depends on timing, and the first run was the slowest.
            exhausted = name;
        }
    }
    println!("done");
}
