//! Captures: taking, saving, replaying, comparing and explaining them. And labels and the timeline.

mod diff;
mod explain;
mod follow;
mod labels;
mod lists;
mod malformed;
mod passes;
mod privacy;
mod replay;
mod rewind;
mod scene;
mod scenes;
#[path = "../support/mod.rs"]
mod support;
mod timeline;

use support::*;
use twinframe::prelude::*;
use twinframe::{Capture, Replay};

/// A frame's capture, by way of its file, and its picture.
fn captured(stage: &mut Stage, build: impl FnOnce(&mut Frame, &Mesh, &Effect)) -> (Capture, Image) {
    let mut capture = None;
    let picture = stage.picture(|frame, square, plain| {
        capture = Some(frame.capture());
        build(frame, square, plain);
    });
    let folder = Folder::new();
    capture.unwrap().wait().unwrap().save(folder.path("a.tfcap")).unwrap();
    (Capture::load(folder.path("a.tfcap")).unwrap(), picture)
}

/// The pictures of three replays in a row, on a new renderer.
fn replayed(capture: &Capture) -> [Image; 3] {
    let mut stage = Stage::with(config().samples(capture.samples()));
    let mut replay = Replay::new(&stage.resources, capture).unwrap();
    [(); 3].map(|()| stage.picture(|frame, _, _| replay.draw(frame)))
}

/// The unit square, over a cell of a grid of 4 by 4, counted by rows.
fn cell(number: u32) -> Transform {
    let (x, y) = ((number % 4) as f32 / 2.0 - 0.75, 0.75 - (number / 4) as f32 / 2.0);
    Transform::IDENTITY.scaled(0.5).translated([x, y, 0.0])
}

fn cell_rect(number: u32) -> [f32; 4] {
    [(16 * (number % 4)) as f32, (16 * (number / 4)) as f32, 16.0, 16.0]
}

fn cell_middle(number: u32) -> [u32; 2] {
    [16 * (number % 4) + 8, 16 * (number / 4) + 8]
}
