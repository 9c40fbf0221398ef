//! Bad input is a typed error, and the renderer goes on.

use twinframe::prelude::*;
use twinframe::{DrawError, Error, ShaderError};

use crate::support::*;

#[test]
fn a_wrong_call_is_skipped_and_the_rest_of_the_frame_is_drawn() {
    let (mut stage, other) = (Stage::new(), Stage::new());
    let mut refusal = |wrong: &dyn Fn(&mut Frame, &Mesh, &Effect)| {
        let (submitted, picture) = stage.try_picture(|frame, square, plain| {
            wrong(frame, square, plain);
            frame.draw(square, plain, Transform::IDENTITY);
        });
        assert_picture(&picture, patch([16, 16, 48, 48], WHITE));
        let Err(Error::Draw { cause, at, .. }) = submitted else { panic!("{submitted:?}") };
        assert_eq!(at.file(), file!());
        cause
    };
    let large = Transform::IDENTITY.scaled(2.0);

    let foreign = refusal(&|frame, _, plain| frame.draw(&other.square, plain, large));
    assert_eq!(foreign, DrawError::ForeignHandle("mesh"));
    let unequal = refusal(&|frame, square, _| frame.draw_pairs(std::slice::from_ref(square), &[]));
    assert!(matches!(unequal, DrawError::UnequalLengths { meshes: 1, effects: 0, .. }));
    for bad in [1.5, f32::NAN] {
        let background = refusal(&|frame, _, _| frame.set_background([bad, 0.0, 0.0]));
        assert!(matches!(background, DrawError::Background(_)));
    }
    let in_degrees = refusal(&|frame, _, _| frame.set_camera(Camera::perspective(60.0, 0.1, 9.0)));
    assert!(in_degrees.to_string().contains("radians"));
}

#[test]
fn a_zero_or_oversized_target_is_refused_and_the_old_size_holds() {
    let mut stage = Stage::new();
    for size in [[0, 10], [10, 0], [16_385, 1], [u32::MAX, u32::MAX]] {
        assert!(matches!(Renderer::headless(size, config()), Err(Error::InvalidSize { .. })));
        assert!(matches!(stage.renderer.resize(size), Err(Error::InvalidSize { .. })));
    }
    assert_eq!(stage.picture(|_, _, _| ()).size(), Size::new(SIDE, SIDE));
}

#[test]
fn a_shader_file_that_is_missing_or_not_spirv_is_named() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/README.md");
    let refusal = Shader::load(source).unwrap_err();
    assert!(
        matches!(refusal, Error::Shader { name, cause: ShaderError::NotSpirv, .. } if name == source)
    );
    let missing = Shader::load("nowhere.spv").unwrap_err();
    assert!(matches!(&missing, Error::File { path, .. } if path.ends_with("nowhere.spv")));
}

#[test]
fn an_unknown_gpu_lists_the_real_ones() {
    let name = Stage::new().renderer.stats().device;
    let error = Renderer::headless([1, 1], config().gpu("abacus")).unwrap_err();
    assert!(matches!(&error, Error::NoSuchGpu { found, .. } if found.contains(&name)));
}
