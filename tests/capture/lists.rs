//! Frames whose views share lists.

use twinframe::prelude::*;
use twinframe::{Capture, HiddenReason};

use crate::support::*;
use crate::{captured, cell, cell_middle, cell_rect, replayed};

/// The first view draws cells 0 and 1, and the second draws cells 1 and 2 a row lower. No view draws cell 3.
fn shared(stage: &mut Stage) -> (Capture, Image, u32) {
    let first = line!();
    let (capture, picture) = captured(stage, |frame, square, plain| {
        frame.begin_view(View::new().layers(0b01));
        frame.draw(square, plain, cell(0).tinted(Color::RED));
        frame.set_layers(0b11);
        frame.draw(square, plain, cell(1).tinted(Color::GREEN));
        frame.set_layers(0b10);
        frame.fill_rect(cell_rect(2), Color::BLUE);
        frame.set_layers(0b100);
        frame.draw(square, plain, cell(3));
        let list = frame.make_list();
        frame.begin_view(View::new().viewport(Region::new(0, 16, 64, 64)).layers(0b10));
        frame.draw_list(list);
    });
    (capture, picture, first)
}

#[test]
fn lists_and_layers_replay_and_are_captured_again_as_they_were() {
    let mut stage = Stage::new();
    let (capture, picture, _) = shared(&mut stage);
    let colors = [RED, GREEN, BLACK, BLACK, BLACK, GREEN, BLUE];
    assert_picture(&picture, |x, y| *colors.get((y / 16 * 4 + x / 16) as usize).unwrap_or(&BLACK));
    assert!(replayed(&capture).iter().all(|it| *it == picture));

    let mut replay = twinframe::Replay::new(&stage.resources, &capture).unwrap();
    let (again, _) = captured(&mut stage, |frame, _, _| replay.draw(frame));
    assert_eq!(capture.diff(&again), [""; 0]);
}

#[test]
fn a_pixel_of_a_list_is_blamed_on_the_line_that_submitted_it() {
    let (capture, _, first) = shared(&mut Stage::new());
    let blame = |found: Vec<twinframe::ExplainedDraw>| {
        Vec::from_iter(found.iter().map(|it| (it.line.unwrap() - first, it.view, it.hidden)))
    };
    let at = |number| blame(capture.explain(cell_middle(number), &config()).unwrap());
    assert_eq!([at(1), at(5), at(6)], [[(5, 1, None)], [(5, 2, None)], [(7, 2, None)]]);
    let hidden = blame(capture.explain_hidden(&config()).unwrap());
    let expected = [(7, 1), (9, 1), (3, 2), (9, 2)];
    assert_eq!(hidden, expected.map(|(line, view)| (line, view, Some(HiddenReason::OtherLayer))));
}

#[test]
fn a_list_is_stored_once() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let [one, many] = [1, 9].map(|views| {
        let (capture, _) = captured(&mut stage, |frame, square, plain| {
            (0..1000).for_each(|number| frame.draw(square, plain, cell(number)));
            let list = frame.make_list();
            for _ in 1..views {
                frame.begin_view(View::new());
                frame.draw_list(list);
            }
        });
        capture.save(folder.path("a.tfcap")).unwrap();
        // The length of its contents when inflated.
        bytemuck::pod_read_unaligned::<u64>(&std::fs::read(folder.path("a.tfcap")).unwrap()[24..32])
    });
    assert!(many < one + one / 10, "{one} {many}");
}

#[test]
fn a_zeros_sign_in_a_shared_basis_makes_no_difference() {
    let mut stage = Stage::new();
    let (capture, _) = captured(&mut stage, |frame, square, plain| {
        let mut queue = DrawQueue::new();
        frame.draw(square, plain, Transform::IDENTITY);
        queue.draw(
            square,
            plain,
            Transform::from_rows([
                [1.0, -0.0, 0.0, 0.0],
                [0.0, 1.0, 0.0, 0.0],
                [0.0, 0.0, 1.0, 0.0],
            ]),
        );
        frame.draw_queue(&mut queue);
    });
    let mut replay = twinframe::Replay::new(&stage.resources, &capture).unwrap();
    assert_eq!(capture.diff(&captured(&mut stage, |frame, _, _| replay.draw(frame)).0), [""; 0]);
}
