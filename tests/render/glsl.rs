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
    let near =
        format!("there is no prat.glsl in {}; did you mean part.glsl?", folder.path().display());
    assert!(refusal("#include \"prat.glsl\"").contains(&near));
    let Err(hostile) = Shader::from_glsl("a\nb.frag", &source("")) else { panic!() };
    assert!(hostile.to_string().starts_with(r"a\nb.frag:5: error"), "{hostile}");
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

#[test]
fn a_watched_compute_effect_follows_its_file() {
    let (folder, mut stage) = (Folder::new(), Stage::new());
    let save = |value: &str| {
        let start = "#version 450\n#include \"twinframe.glsl\"\nlayout(local_size_x = 1) in;";
        let rest = format!("TF_BUFFER(0) buffer A {{ uint it; }}; void main() {{ it = {value}; }}");
        fs::rename(folder.write("swap", format!("{start}\n{rest}")), folder.path("a.comp"))
            .unwrap();
    };
    save("1");
    let out = stage.buffer(&[0_u32]);
    let effect = EffectData::compute(Shader::load(folder.path("a.comp")).unwrap());
    let effect = stage.effect(effect.buffer(0, &out));
    let watcher = effect.watch().unwrap();
    for (value, is_good, expected) in [("2", true, 2), ("oops", false, 2), ("3", true, 3)] {
        save(value);
        assert_eq!(next_reload(&watcher).is_ok(), is_good);
        assert_computed(stage.words(&out, |frame| frame.dispatch(&effect, [1; 3])), [expected]);
    }
}

#[test]
fn an_include_is_found_in_any_case_with_backslashes_and_from_anywhere() {
    let folder = Folder::new();
    folder.write("shared/Parts/color.glsl", b"// caf\xe9\n#include \"RED.glsl\"\n");
    let red = folder.write("shared/Parts/red.glsl", "#define COLOR 1, 0, 0\n");
    let load = |include: &str| {
        let text = source(&format!("#include \"{include}\""));
        let shader = Shader::load(folder.write("game/shaders/deep/a.frag", text)).unwrap();
        let mut stage = Stage::new();
        let effect = stage.effect(EffectData::fullscreen(shader));
        middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(&effect)))
    };
    assert_eq!(load(r"..\..\..\Shared\parts\Color.GLSL"), RED);
    assert_eq!(load(red.to_str().unwrap()), RED);
}

#[test]
fn a_missing_include_is_followed_into_a_folder_that_is_made_later() {
    let (folder, mut stage) = (Folder::new(), Stage::new());
    let path = folder.write("a.frag", source("#define COLOR 1, 0, 0"));
    let effect = stage.effect(EffectData::fullscreen(Shader::load(&path).unwrap()));
    fs::write(&path, source("#include \"parts/color.glsl\"")).unwrap();
    let watcher = effect.watch().unwrap();
    assert!(next_reload(&watcher).unwrap_err().to_string().contains("there is no parts in"));
    folder.write("Parts/Color.glsl", "#define COLOR 0, 1, 0");
    while next_reload(&watcher).is_err() {}
    assert_eq!(middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(&effect))), GREEN);
}

#[test]
fn many_watched_effects_share_one_watcher() {
    let (folder, mut stage) = (Folder::new(), Stage::new());
    let shader = Shader::load(folder.write("a.frag", source("#define COLOR 1, 0, 0"))).unwrap();
    let effects = [(); 20].map(|()| stage.effect(EffectData::fullscreen(shader.clone())));
    let mut watchers = Vec::from_iter(effects.iter().map(|effect| effect.watch().unwrap()));
    // The others go on, though they share its file.
    drop(watchers.remove(0));

    fs::rename(folder.write("swap", source("#define COLOR 0, 1, 0")), folder.path("a.frag"))
        .unwrap();
    watchers.iter().for_each(|watcher| next_reload(watcher).unwrap());
    let mut color = |effect| middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(effect)));
    assert_eq!([&effects[1], &effects[19]].map(&mut color), [GREEN; 2]);
    if cfg!(target_os = "linux") {
        let count = |name| {
            let threads = fs::read_dir("/proc/self/task").unwrap().flatten();
            let names = threads.flat_map(|it| fs::read_to_string(it.path().join("comm")));
            names.filter(|it| it.starts_with(name)).count()
        };
        // Those of an earlier test may still be ending.
        let deadline = Instant::now() + Duration::from_secs(60);
        while ["shader reload", "notify-rs"].map(count) != [1, 1] {
            assert!(Instant::now() < deadline, "{} reloading threads", count("shader reload"));
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
