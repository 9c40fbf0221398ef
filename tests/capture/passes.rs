//! Dispatches, copies, draw calls and every kind of target are replayed, explained and compared.

use twinframe::prelude::*;
use twinframe::{Capture, HiddenReason};

use crate::support::*;
use crate::{captured, cell, cell_middle, replayed};

/// The third frame of the scene.
fn third(config: Config) -> (Capture, Image) {
    let mut stage = Stage::with(config);
    let passes = Passes::new(&stage.resources).unwrap();
    (0..2).for_each(|_| _ = stage.picture(|frame, _, _| passes.draw(frame)));
    captured(&mut stage, |frame, _, _| {
        frame.set_time(0.0, 0.0);
        passes.draw(frame);
    })
}

#[test]
fn each_replay_starts_from_what_the_buffers_held_before_the_frame() {
    let mut captures = Vec::new();
    for config in [config(), config().keep_sources(false).render_thread(false), config().samples(4)]
    {
        let (capture, picture) = third(config);
        assert_eq!((Passes::colors(&picture), Passes::frames_shown(&picture)), (Passes::WHOLE, 3));
        assert!(replayed(&capture).iter().all(|it| *it == picture));
        captures.push(capture);
    }
    assert_eq!(captures[0].diff(&captures[1]), [""; 0]);
    let info = captures[0].info().to_string();
    assert!(["frames", "step", "cube"].iter().all(|it| info.contains(it)), "{info}");
}

#[test]
fn a_capture_of_their_replay_is_replayed_too() {
    let (first, picture) = third(config());
    let mut stage = Stage::new();
    let mut replay = twinframe::Replay::new(&stage.resources, &first).unwrap();
    let (second, _) = captured(&mut stage, |frame, _, _| replay.draw(frame));
    assert!(replayed(&second).iter().all(|it| *it == picture));
}

#[test]
fn each_kind_of_draw_call_is_found_under_its_pixel() {
    let (capture, _) = third(config());
    let source = Vec::from_iter(include_str!("../support/passes.rs").lines());
    let found = |cell| {
        let draws = capture.explain(cell_middle(cell), &config()).unwrap().into_iter();
        Vec::from_iter(draws.map(|it| (source[it.line.unwrap() as usize - 1], it.hidden)))
    };
    for (cell, words) in [(0, "show"), (5, "indirect"), (6, "masked"), (7, "blue"), (8, "part")] {
        let found = found(cell);
        assert!(found[0].0.contains(words) && found[0].1.is_none(), "{cell}: {found:?}");
    }
    let [(line, Some(HiddenReason::Stencil))] = found(9)[..] else { panic!("{:?}", found(9)) };
    assert!(line.contains("masked"));
    let hidden = capture.explain_hidden(&config()).unwrap();
    assert_eq!(Vec::from_iter(hidden.iter().map(|it| it.hidden)), [Some(HiddenReason::NoColor)]);
}

#[test]
fn a_draw_into_several_targets_of_whole_numbers_is_explained() {
    let mut stage = Stage::new();
    let targets = [TextureFormat::R32Uint, TextureFormat::Rgba8]
        .map(|it| stage.texture(TextureData::target([SIDE; 2], it)));
    let body = "layout(location = 0) out uint id; layout(location = 1) out vec4 color;
        void main() { if (tf_frame.simulation_seconds < 1) discard; id = 1; color = vec4(1); }";
    let effect = stage.effect(with_outputs(body));
    for (seconds, hidden) in [(0.0, 1), (2.0, 0)] {
        let (capture, _) = captured(&mut stage, |frame, _, _| {
            frame.set_time(seconds, seconds);
            frame.begin_view(View::new().targets(&targets));
            frame.draw_fullscreen(&effect);
        });
        assert_eq!(capture.explain_hidden(&config()).unwrap().len(), hidden);
    }
}

#[test]
fn a_diff_names_the_buffer_the_dispatch_and_the_draw_call_that_differ() {
    let mut stage = Stage::new();
    let numbers = stage.resources.buffer(BufferData::zeroed(8).label("numbers")).unwrap();
    let declared = "TF_BUFFER(0) readonly buffer A { uint numbers[]; }; shared uint first;";
    let read =
        stage.effect(compute(declared, "first = numbers[0];").buffer(0, &numbers).label("read"));
    let mut capture = |groups, end| {
        let build = |frame: &mut Frame, square: &Mesh, plain: &Effect| {
            frame.set_time(0.0, 0.0);
            frame.dispatch(&read, [groups, 1, 1]);
            frame.draw_call(DrawCall::mesh(square, plain).range(0..end).at(cell(0)));
        };
        captured(&mut stage, build).0
    };
    let before = capture(1, 3);
    assert_eq!(before.diff(&capture(1, 3)), [""; 0]);
    let mut only = |groups, end, words: [&str; 2]| {
        let found = before.diff(&capture(groups, end));
        assert!(found.len() == 1 && words.iter().all(|it| found[0].contains(it)), "{found:?}");
    };
    only(2, 3, ["view 0, command 0: Dispatch workgroups", "[1,1,1] -> [2,1,1]"]);
    only(1, 6, ["draw", "[0,3] -> [0,6]"]);
    numbers.write(4, &1_u32).unwrap();
    only(1, 3, ["buffer \"numbers\"", "bytes"]);
}
