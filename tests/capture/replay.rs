//! A capture draws as its frame did, and a damaged one is refused.

use twinframe::prelude::*;
use twinframe::{Capture, Replay};

use crate::support::*;
use crate::{captured, cell, cell_middle, replayed, scene};

const FIRST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/capture/version-1.tfcap");

fn cells(side: u32) -> impl Fn(u32, u32) -> [u8; 3] {
    move |x, y| scene::CELLS[(y / side * 4 + x / side) as usize]
}

#[test]
fn one_of_everything_replays_byte_for_byte_whether_or_not_sources_are_kept() {
    let mut captures = Vec::new();
    for config in [config(), config().keep_sources(false).render_thread(false), config().samples(4)]
    {
        let (capture, picture) = scene::capture(&mut Stage::with(config));
        let middles = (0..16).map(cell_middle);
        middles.for_each(|[x, y]| assert_near(rgb(&picture, x, y), cells(16)(x, y)));
        assert!(replayed(&capture).iter().all(|it| *it == picture));
        captures.push(capture);
    }
    assert_eq!(captures[0].diff(&captures[1]), [""; 0]);
    assert_eq!(captures[0].diff(&captures[2]), ["the frame: samples 1 -> 4"]);
}

/// That file is never made anew. A later version of the format adds one of its own.
#[test]
fn a_capture_of_the_first_version_still_opens_whole() {
    let capture = Capture::load(FIRST).unwrap();
    assert_picture(&replayed(&capture)[0], cells(16));
    let info = capture.info();
    assert_eq!((info.version, info.views.len(), info.draws, info.sprites), (1, 4, 9, 9));
    let bytes = |label| info.resources.iter().find(|it| it.label == label).unwrap().bytes;
    assert_eq!((bytes("trail"), bytes("fresh")), (64 * 64 * 8, 0));
    let found = capture.explain([24, 24], &config()).unwrap().remove(0);
    assert_eq!(
        (found.file.unwrap(), found.queue.unwrap()),
        ("tests/capture/scene.rs".into(), "scenery".into())
    );
}

#[test]
fn at_another_size_it_is_scaled_to_fit() {
    let mut stage = Stage::new();
    stage.renderer.resize([192, 128]).unwrap();
    let mut replay = Replay::new(&stage.resources, &Capture::load(FIRST).unwrap()).unwrap();
    let picture = stage.picture(|frame, _, _| replay.draw(frame));
    assert_picture(&picture, |x, y| {
        if (32..160).contains(&x) { cells(32)(x - 32, y) } else { scene::CELLS[15] }
    });
}

#[test]
fn ties_in_depth_do_not_depend_on_the_pages_of_the_pool() {
    let mut stage = Stage::new();
    let padded = |color, vertices| {
        let corners = [[-3.0, -1.0, 0.0], [3.0, -1.0, 0.0], [0.0, 9.0, 0.5]]
            .map(|at| ColorVertex::new(at, color));
        MeshData::new(Vec::from_iter(corners.into_iter().cycle().take(vertices)), [0, 1, 2])
            .unwrap()
    };
    let [red, blue] = [Color::RED, Color::BLUE].map(|color| stage.mesh(padded(color, 3)));
    let _filling = Vec::from_iter((0..34).map(|_| stage.mesh(padded(Color::WHITE, 65_000))));
    let green = stage.mesh(padded(Color::GREEN, 65_000));
    let (capture, picture) = captured(&mut stage, |frame, _, plain| {
        [&red, &green, &blue]
            .into_iter()
            .for_each(|mesh| frame.draw(mesh, plain, Transform::IDENTITY));
    });
    assert!(stage.renderer.stats().pool.pages > 1);
    assert_eq!(middle(&picture), BLUE);
    assert!(replayed(&capture)[0] == picture);
}

#[test]
fn it_holds_the_resources_as_its_frame_saw_them() {
    let mut stage = Stage::new();
    let mut frame = stage.renderer.begin_frame().unwrap();
    let capture = frame.capture();
    frame.draw(&stage.square, &stage.plain, Transform::IDENTITY);
    frame.submit().unwrap();
    stage.square.replace(MeshData::rectangle(2.0, 2.0, Color::RED)).unwrap();
    assert_picture(&replayed(&capture.wait().unwrap())[0], patch([16, 16, 48, 48], WHITE));
}

#[test]
fn a_capture_of_a_replay_is_the_same_and_keeps_the_games_lines() {
    let mut stage = Stage::new();
    let (cube, unlit) = (stage.mesh(MeshData::lit_cube(1.0)), stage.effect(Material::unlit()));
    let (first, _) = captured(&mut stage, |frame, _, _| frame.draw(&cube, &unlit, cell(0)));
    let mut replay = Replay::new(&stage.resources, &first).unwrap();
    let (second, _) = captured(&mut stage, |frame, _, _| replay.draw(frame));
    assert_eq!(first.diff(&second), [""; 0]);
    assert_eq!(second.explain([8, 8], &config()).unwrap()[0].file.as_deref(), Some(file!()));
}

#[test]
fn changes_of_camera_and_of_an_effect_within_a_frame_are_replayed() {
    let mut stage = Stage::new();
    let [red, green] = [[255, 0, 0, 255], [0, 255, 0, 255]]
        .map(|texel| stage.texture(Image::new([1, 1], texel).unwrap().into()));
    let (mesh, effect) =
        (stage.mesh(MeshData::lit_rectangle(1.0, 1.0)), stage.effect(Material::unlit()));
    let (capture, picture) = captured(&mut stage, |frame, _, _| {
        for (texture, x) in [(&red, 0.5), (&green, -0.5)] {
            effect.set_texture(0, texture).unwrap();
            frame.set_camera(Camera::default().placed(Transform::at(x, 0.0, 0.0)));
            frame.draw(&mesh, &effect, Transform::IDENTITY);
        }
    });
    assert_eq!([rgb(&picture, 16, 32), rgb(&picture, 48, 32)], [RED, GREEN]);
    assert!(replayed(&capture).iter().all(|it| *it == picture));
}

#[test]
fn an_image_that_is_both_colour_and_data_replays_as_both() {
    let mut stage = Stage::new();
    let grey = stage.texture(Image::new([1, 1], [128; 4]).unwrap().into());
    let effect = stage.effect(Material::lit().color_map(&grey).occlusion_map(&grey));
    let mesh = stage.mesh(MeshData::lit_rectangle(2.0, 2.0));
    let (capture, picture) = captured(&mut stage, |frame, _, _| {
        frame.add_light(Light::ambient(Color::WHITE, 1.0));
        frame.draw(&mesh, &effect, Transform::IDENTITY);
    });
    assert_near(middle(&picture), srgb([0.2159 * 128.0 / 255.0; 3]));
    assert!(replayed(&capture)[0] == picture);
}

#[test]
fn the_filter_between_mipmaps_is_kept() {
    let mut stage = Stage::new();
    let stripes = (0..96 * 96).flat_map(|n| [255 * (n % 2) as u8, 0, 0, 255]);
    let data = TextureData::from(Image::new([96, 96], Vec::from_iter(stripes)).unwrap());
    let pictures = [Filter::Nearest, Filter::Linear].map(|between| {
        let texture = stage.texture(
            data.clone().sampler(Sampler::default().filter(Filter::Nearest).mipmap_filter(between)),
        );
        let effect = stage.effect(showing(&texture));
        let (capture, picture) = captured(&mut stage, |frame, _, _| frame.draw_fullscreen(&effect));
        assert!(replayed(&capture)[0] == picture);
        picture
    });
    // The stripes are shrunk one and a half times, which is nearer to the second level than the first.
    assert_picture(&pictures[0], |_, _| [188, 0, 0]);
    let reds = Vec::from_iter((0..SIDE).map(|x| rgb(&pictures[1], x, 0)[0]));
    assert!(reds.iter().all(|it| (120..170).contains(it) || (200..230).contains(it)), "{reds:?}");
}

#[test]
fn a_frame_whose_effect_is_given_its_own_target_opens_without_those_draws() {
    let mut stage = Stage::new();
    let [target, other] =
        [(); 2].map(|()| stage.texture(TextureData::target([SIDE; 2], TextureFormat::Srgba8)));
    let mesh = stage.mesh(MeshData::lit_rectangle(2.0, 2.0));
    let (looping, shown) =
        (stage.effect(Material::unlit().color_map(&other)), stage.effect(showing(&target)));
    let mut queue = DrawQueue::new();
    queue.draw(&mesh, &looping, Transform::IDENTITY);
    queue.draw(&stage.square, &stage.plain, cell(0).tinted(Color::RED));
    let frozen = queue.freeze(&stage.resources).unwrap();

    let mut frame = stage.renderer.begin_frame().unwrap();
    let (capture, picture) = (frame.capture(), frame.screenshot());
    frame.draw_fullscreen(&shown);
    frame.begin_view(View::new().target(&target).background(Color::BLUE));
    frame.draw_frozen(&frozen);
    looping.set_texture(0, &target).unwrap();
    let refusal = frame.submit().and_then(|()| stage.renderer.wait_idle()).unwrap_err();
    assert!(refusal.to_string().contains("sample the target"), "{refusal}");

    let (folder, picture) = (Folder::new(), picture.wait().unwrap());
    capture.wait().unwrap().save(folder.path("a.tfcap")).unwrap();
    assert_picture(&picture, |x, y| if x < 16 && y < 16 { RED } else { BLUE });
    assert!(replayed(&Capture::load(folder.path("a.tfcap")).unwrap())[0] == picture);
}

#[test]
fn every_cut_and_every_changed_byte_is_refused_with_its_cause() {
    let (folder, whole) = (Folder::new(), std::fs::read(FIRST).unwrap());
    let refusal =
        |bytes: &[u8]| Capture::load(folder.write("bad.tfcap", bytes)).unwrap_err().to_string();
    for at in (1..40).chain((40..whole.len()).step_by(97)) {
        assert!(refusal(&whole[..at]).contains("bad.tfcap: the capture is cut off"), "{at}");
        let mut changed = whole.clone();
        changed[at] ^= 0x10;
        let cause = match at {
            ..4 => "not a Twinframe capture",
            8..12 => "use a newer one",
            16..24 => "the capture is",
            _ => "damaged",
        };
        assert!(refusal(&changed).contains(cause), "{at}: {}", refusal(&changed));
    }
    assert!(refusal(b"").contains("not a Twinframe capture"));
    assert!(refusal(&[&whole[..], b"\n"].concat()).contains("checksum"));
    assert!(refusal(&[&whole[..4], &whole[5..]].concat()).contains("line ends"));
}

#[test]
fn a_target_that_is_sampled_in_two_ways_replays_byte_for_byte() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([2, 2], TextureFormat::Srgba8));
    let smooth = Material::unlit().color_map(&target);
    let blocky =
        EffectData::from(smooth.clone()).sampler(0, Sampler::default().filter(Filter::Nearest));
    let (effects, mesh) = (
        [stage.effect(smooth), stage.effect(blocky)],
        stage.mesh(MeshData::lit_rectangle(1.0, 2.0)),
    );
    let (capture, picture) = captured(&mut stage, |frame, _, _| {
        effects
            .iter()
            .zip([-0.5, 0.5])
            .for_each(|(it, x)| frame.draw(&mesh, it, Transform::at(x, 0.0, 0.0)));
        frame.begin_view(View::new().target(&target).background(Color::BLACK));
        frame.fill_rect([0.0, 0.0, 2.0, 1.0], Color::WHITE);
    });
    assert_near(rgb(&picture, 16, 24), srgb([1.0 - (24.5 / 32.0 - 0.5); 3]));
    assert_eq!(rgb(&picture, 48, 24), [255; 3]);
    assert!(replayed(&capture).iter().all(|it| *it == picture));
}
