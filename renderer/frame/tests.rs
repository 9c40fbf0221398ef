//! Frames built and read back with no GPU.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::*;
use crate::renderer::data::*;
use crate::renderer::error::*;
use crate::renderer::math::*;
use crate::renderer::resources::{ChangeReader, Effect, EffectData, Mesh, Resources};

/// Stands in for the renderer, and keeps what is submitted.
pub(crate) struct Fixture {
    pub resources: Resources,
    pub snapshot: Rc<RefCell<Snapshot>>,
    _reader: ChangeReader,
}

impl Fixture {
    pub fn new() -> Self {
        let (resources, _reader) = Resources::new(<_>::default(), &<_>::default());
        Self { resources, snapshot: Rc::default(), _reader }
    }

    pub fn frame(&mut self) -> Frame {
        let mut snapshot = self.snapshot.take();
        snapshot.clear();
        snapshot.screen.size = Size::new(100, 100);
        let sink = Rc::downgrade(&self.snapshot);
        Frame::new(snapshot, 0.0, &self.resources, sink)
    }

    pub fn mesh(&self) -> Mesh {
        self.resources.mesh(MeshData::cube(0.1, Color::WHITE)).unwrap()
    }

    pub fn effect(&self) -> Effect {
        self.resources.effect(EffectData::default()).unwrap()
    }
}

fn cause(submitted: Result<()>) -> DrawError {
    match submitted {
        Err(Error::Draw { cause, .. }) => cause,
        other => panic!("expected a skipped call, got {other:?}"),
    }
}

#[test]
fn each_handle_is_stored_once_and_every_draw_finds_its_own() {
    let mut fixture = Fixture::new();
    let meshes = Vec::from_iter((0..100).map(|_| fixture.mesh()));
    let effects = Vec::from_iter((0..7).map(|_| fixture.effect()));
    let mut rng = fastrand::Rng::with_seed(3);
    for draws in [5000, 10, 3000] {
        let picks = Vec::from_iter((0..draws).map(|_| (rng.usize(..100), rng.usize(..7))));
        let mut frame = fixture.frame();
        for &(mesh, effect) in &picks {
            frame.draw(&meshes[mesh], &effects[effect], Transform::IDENTITY);
        }
        let snapshot = frame.snapshot();
        let stored = snapshot.draws(0).map(|(mesh, effect, _)| (mesh, effect));
        assert!(stored.eq(picks.iter().map(|&(mesh, effect)| (&meshes[mesh], &effects[effect]))));
        let (meshes, effects): (BTreeSet<_>, BTreeSet<_>) = picks.into_iter().unzip();
        assert_eq!(
            (snapshot.meshes().len(), snapshot.effects().len()),
            (meshes.len(), effects.len())
        );
    }
}

#[test]
fn views_split_the_draws_and_share_the_time() {
    let mut fixture = Fixture::new();
    let (mesh, effect) = (fixture.mesh(), fixture.effect());
    let mut frame = fixture.frame();
    frame.draw(&mesh, &effect, Transform::IDENTITY);
    frame.begin_view(View::new());
    frame.set_time(2.0, 3.0);
    frame.begin_view(View::new().background(Color::RED));
    frame.draw_pairs(&[mesh.clone(), mesh], &[effect.clone(), effect]);

    let snapshot = frame.snapshot();
    assert_eq!([0, 1, 2, 3].map(|view| snapshot.draws(view).count()), [1, 0, 2, 0]);
    let backgrounds = Vec::from_iter(snapshot.views().iter().map(SnapshotView::background));
    assert_eq!(backgrounds, [Some(Color::BLACK), None, Some(Color::RED)]);
    assert!(snapshot.views().iter().all(|view| view.constants.simulation_seconds == 3.0));
}

#[test]
fn the_first_skipped_call_is_reported_with_its_line_and_the_rest_is_kept() {
    let (mut fixture, other) = (Fixture::new(), Fixture::new());
    let (mesh, effect) = (fixture.mesh(), fixture.effect());
    let mut frame = fixture.frame();
    let line = line!() + 1;
    frame.draw(&other.mesh(), &effect, Transform::IDENTITY);
    frame.draw(&mesh, &other.effect(), Transform::IDENTITY);
    frame.draw(&mesh, &effect, Transform::IDENTITY);

    let message = frame.submit().unwrap_err().to_string();
    assert_eq!(message, format!("{}:{line}: this mesh belongs to another renderer", file!()));
    assert_eq!(fixture.snapshot.borrow().draws(0).count(), 1);
}

#[test]
fn a_foreign_effect_is_refused() {
    let mut fixture = Fixture::new();
    let mesh = fixture.mesh();
    let mut frame = fixture.frame();
    frame.draw(&mesh, &Fixture::new().effect(), Transform::IDENTITY);
    assert_eq!(cause(frame.submit()), DrawError::ForeignHandle("effect"));
}

#[test]
fn a_mesh_of_another_vertex_type_is_refused() {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Flat([f32; 2]);
    impl Vertex for Flat {
        const ATTRIBUTES: &[Attribute] = &[Attribute::new(0, VertexFormat::Float32x2, 0)];
    }

    let mut fixture = Fixture::new();
    let mesh = fixture.resources.mesh(MeshData::new([Flat([0.0; 2])], [0; 0]).unwrap()).unwrap();
    let effect = fixture.effect();
    let mut frame = fixture.frame();
    frame.draw(&mesh, &effect, Transform::IDENTITY);
    let DrawError::VertexMismatch { mesh, effect } = cause(frame.submit()) else { panic!() };
    assert!(mesh.ends_with("Flat") && effect.ends_with("ColorVertex"));
}

#[test]
fn arrays_of_unequal_length_draw_nothing() {
    let mut fixture = Fixture::new();
    let (meshes, effects) = ([fixture.mesh(), fixture.mesh()], [fixture.effect()]);
    let mut frame = fixture.frame();
    frame.draw_pairs(&meshes, &effects);
    assert_eq!(cause(frame.submit()), DrawError::UnequalLengths { meshes: 2, effects: 1 });
    assert_eq!(fixture.snapshot.borrow().draws(0).count(), 0);
}

#[test]
fn a_bad_background_leaves_the_good_one() {
    let mut fixture = Fixture::new();
    for bad in [-0.01, 1.01, 255.0, f32::NAN, f32::INFINITY] {
        for color in [Color::rgb(0.0, bad, 0.0), Color::RED.with_alpha(bad)] {
            let mut frame = fixture.frame();
            frame.set_background(Color::BLUE);
            frame.set_background(color);
            assert!(matches!(cause(frame.submit()), DrawError::Background(_)));
            assert_eq!(fixture.snapshot.borrow().views()[0].background(), Some(Color::BLUE));
        }
    }
}

#[test]
fn a_draw_past_the_limit_is_refused() {
    let fixture = Fixture::new();
    let (mesh, effect) = (fixture.mesh(), fixture.effect());
    // Zeroed memory is not touched until it is used, so this is quick.
    let mut full = Snapshot::default();
    full.screen.size = Size::new(1, 1);
    full.draws.records = bytemuck::zeroed_vec(limits::MAX_DRAWS);
    full.draws.records.pop();

    let sink = Rc::downgrade(&fixture.snapshot);
    let mut frame = Frame::new(full, 0.0, &fixture.resources, sink);
    frame.draw(&mesh, &effect, Transform::IDENTITY);
    frame.draw(&mesh, &effect, Transform::IDENTITY);
    assert_eq!(cause(frame.submit()), DrawError::TooManyDraws);
    assert_eq!(fixture.snapshot.borrow().draws.records.len(), limits::MAX_DRAWS);
}

#[test]
fn a_frame_keeps_its_handles_alive_until_it_is_dropped() {
    let mut fixture = Fixture::new();
    let (resources, mesh, effect) = (fixture.resources.clone(), fixture.mesh(), fixture.effect());
    let mut frame = fixture.frame();
    frame.draw(&mesh, &effect, Transform::IDENTITY);
    drop((mesh, effect));
    assert_eq!(resources.counts(), [1, 1, 0, 0]);
    drop(frame);
    assert_eq!(resources.counts(), [0, 0, 0, 0]);
}

#[test]
fn waiting_for_a_picture_that_cannot_come_is_an_error() {
    let mut fixture = Fixture::new();
    let mut frame = fixture.frame();
    let (too_early, mut abandoned) = (frame.screenshot(), frame.screenshot());
    assert_eq!(too_early.wait(), Err(Error::NoPicture));
    assert_eq!(abandoned.try_take(), Ok(None));
    drop(frame);
    assert_eq!(abandoned.wait(), Err(Error::NoPicture));
}
