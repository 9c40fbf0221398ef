//! GLSL at run time, and hot reload.

use std::fs;
use std::time::{Duration, Instant};

use twinframe::prelude::*;
use twinframe::{Error, ShaderError, ShaderWatcher};

use crate::support::*;

fn source(color: &str) -> String {
    let start = "#version 450\n#include \"twinframe.glsl\"\nlayout(location = 0) out vec4 pixel;";
    format!("{start}\n{color}\nvoid main() {{ pixel = vec4(COLOR, 1); }} // café\n")
}

fn next_reload(watcher: &ShaderWatcher) -> twinframe::Result<()> {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match watcher.poll() {
            Some(outcome) => return outcome,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
        assert!(Instant::now() < deadline, "no reload came");
    }
}

#[test]
fn a_source_compiles_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let text = source("#define COLOR 1, 0, 0");
    let expected = Shader::from_glsl("a.frag", &text).unwrap();
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin1 = Vec::from_iter(text.chars().map(|letter| letter as u8));
    let (windows, old_mac) =
        (format!("\u{feff}{}", text.replace('\n', "\r\n")), text.replace('\n', "\r"));
    for (name, bytes) in [
        ("a b é.frag", utf16),
        ("A.FRAG", latin1),
        ("a.frag.glsl", windows.into()),
        ("b.frag", old_mac.into()),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
        assert_eq!(Shader::load(folder.path().join(name)).as_ref(), Ok(&expected), "{name}");
    }
}

#[test]
fn an_error_gives_its_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.frag");
    let refusal = |line: &str| {
        fs::write(&path, source(line)).unwrap();
        let Err(Error::Compile { message, .. }) = Shader::load(&path) else { panic!("{line}") };
        message
    };
    assert!(refusal("").starts_with(&format!("{}:5: error: 'COLOR'", path.display())));
    fs::write(folder.path().join("part.glsl"), "\nfloat broken = ;\n").unwrap();
    assert!(refusal("#include \"part.glsl\"").contains("part.glsl:2: error"));
    assert!(refusal("#include \"nowhere.glsl\"").contains("nowhere.glsl"));
    fs::write(folder.path().join("loop.glsl"), "#include \"loop.glsl\"\n").unwrap();
    assert!(refusal("#include \"loop.glsl\"").contains("without end"));
    assert!(matches!(
        Shader::from_glsl("a.txt", ""),
        Err(Error::Shader { cause: ShaderError::UnknownStage, .. })
    ));
}

#[test]
fn a_watched_effect_follows_its_files_and_keeps_the_last_good_shader() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    // As many editors save, and in one step, so that each save is one reload.
    let save = |name: &str, text: &str| {
        fs::write(folder.path().join("swap"), text).unwrap();
        fs::rename(folder.path().join("swap"), folder.path().join(name)).unwrap();
    };
    save("paint.frag", &source("#define COLOR 1, 0, 0"));

    let mut stage = Stage::new();
    assert!(stage.plain.watch().is_err());
    let effect = stage
        .effect(EffectData::fullscreen(Shader::load(folder.path().join("paint.frag")).unwrap()));
    save("paint.frag", &source("#define COLOR 0, 0, 1"));
    let watcher = effect.watch().unwrap();
    next_reload(&watcher).unwrap();
    let unbound = source("TF_TEXTURE(0) sampler2D none;\n#define COLOR texture(none, vec2(0)).rgb");
    for (file, text, is_good, expected) in [
        ("paint.frag", source("#define COLOR 0, 1, 0"), true, GREEN),
        ("paint.frag", source("#define COLOR oops"), false, GREEN),
        ("paint.frag", unbound, false, GREEN),
        ("paint.frag", source("#include \"parts/color.glsl\""), false, GREEN),
        ("parts/color.glsl", "#define COLOR 0, 0, 1".into(), true, BLUE),
        ("parts/color.glsl", "#define COLOR 1, 1, 1".into(), true, WHITE),
    ] {
        save(file, &text);
        assert_eq!(next_reload(&watcher).is_ok(), is_good, "{text}");
        assert_eq!(middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(&effect))), expected);
    }
    fs::write(folder.path().join("paint.frag"), source("#define COLOR 1, 0, 0")).unwrap();
    while next_reload(&watcher).is_err() {}
    assert_eq!(middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(&effect))), RED);
}
