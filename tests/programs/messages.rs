//! What a program says: mistakes are named, names stay text, and printing never panics.

use std::process::Stdio;

use libtest_mimic::Trial;
use twinframe::prelude::*;
use twinframe::{Capture, SpriteSetData, read_text};

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        a_flag_read_by_a_wrong_name_or_type_panics_with_the_callers_line,
        a_result_taken_as_a_wrong_type_panics_with_both_lines,
        a_failure_to_save_is_told_even_after_another_error,
        names_stay_text_in_warnings_errors_and_tables,
        a_label_of_any_length_is_printed_with_the_stats,
        a_closed_pipe_is_no_panic,
        every_loader_says_where_it_looked_and_what_is_near,
        scripts_and_levels_in_a_legacy_encoding_open_or_name_it,
    ]
}

const HOSTILE: &str = "a\x1b[2J\nb";
const SHOWN: &str = r"a\u{1b}[2J\nb";

/// The place of this code in the fixtures, as a panic gives it.
fn place_of(code: &str) -> String {
    let index = include_str!("fixtures.rs").lines().position(|line| line.contains(code));
    format!("fixtures.rs:{}:", index.unwrap() + 1)
}

fn a_flag_read_by_a_wrong_name_or_type_panics_with_the_callers_line() {
    let unknown = "the game has no flag --dry_run; its own are [--dry-run, --count]";
    let mistyped = "the flag --count was added as `u32`, but is read as `usize`";
    for (name, flags, call, message) in [
        ("wrong-name", "--dry-run", "ctx.switch(\"dry_run\")", unknown),
        ("wrong-type", "--count 3", "ctx.option::<usize>(\"count\")", mistyped),
        ("wrong-type", "", "ctx.option::<usize>(\"count\")", mistyped),
    ] {
        let ended = run(&mut fixture(name, &format!("--headless {flags}")));
        assert!(ended.errors.contains(&place_of(call)), "{ended:?}");
        ended.failed(1, message);
    }
}

fn a_result_taken_as_a_wrong_type_panics_with_both_lines() {
    let ended = run(&mut fixture("wrong-result", "--headless"));
    for call in ["take_result::<u32>", "pop_with(3)"] {
        assert!(ended.errors.contains(&place_of(call)), "{ended:?}");
    }
    ended.failed(1, "`take_result` asked for `u32`, but `pop_with` gave `i32`");
}

fn a_failure_to_save_is_told_even_after_another_error() {
    run(&mut fixture("unsaved", "--headless"))
        .failed(1, "the map was not saved\nthe score was not saved\nerror: out of cheese\n");
}

fn names_stay_text_in_warnings_errors_and_tables() {
    let folder = Folder::new();
    let mut commands = vec![
        mygame("--headless --input"),
        mygame("--headless --size"),
        mygame("--headless"),
        fixture("labelled", "--headless --stats --label"),
        fixture("labelled", "--headless --fail --label"),
    ];
    if cfg!(unix) {
        let mut twice = mygame("--record");
        twice.args([HOSTILE, "--trace"]);
        commands.extend([mygame("--headless --frames 0 --trace"), twice]);
    }
    for mut command in commands {
        let ended = run(command.arg(HOSTILE).current_dir(folder.path("")));
        let said = format!("{}{}", ended.output, ended.errors);
        assert!(said.contains(SHOWN) && !said.contains('\x1b'), "{command:?}: {said}");
        assert!(
            !said.lines().any(|line| line.split_whitespace().next() == Some("b")),
            "{command:?}: {said}"
        );
    }
    run(fixture("labelled", "--headless --fail --label").arg(HOSTILE))
        .failed(1, &format!("error: it failed\n  caused by: {SHOWN}\n"));
}

fn a_label_of_any_length_is_printed_with_the_stats() {
    let output = run(&mut fixture("labelled", "--headless --stats --label x --repeat 65536"));
    let output = output.succeeded();
    let long = Vec::from_iter(output.lines().filter(|line| line.len() > 200));
    let [row] = long[..] else { panic!("{} long lines", long.len()) };
    assert!(row.split_whitespace().take(2).eq([&*"x".repeat(65536), "mesh"]));
}

/// As after `2>&1 | head -1`.
fn a_closed_pipe_is_no_panic() {
    let folder = Folder::new();
    folder.write("keys", b"0 down f12 # caf\xe9");
    for (flags, code) in [
        ("--headless --stats --input keys", 0),
        ("--sizeof", 0),
        ("--help", 0),
        ("--headless --input missing", 1),
        ("--size big", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut game = mygame(flags);
        game.current_dir(folder.path("")).stdin(Stdio::null());
        let status = game.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{flags}");
    }
}

fn every_loader_says_where_it_looked_and_what_is_near() {
    let (folder, stage) = (Folder::new(), Stage::new());
    folder.write("art/castle.obj", "");
    let within = |name| std::path::absolute(folder.path(name)).unwrap().display().to_string();
    let (top, art) = (within(""), within("art"));
    let top = top.trim_end_matches(std::path::is_separator);
    for (name, cause) in [
        ("art/castel.obj", format!("castel.obj in {art}; did you mean castle.obj?")),
        ("art/castle.gltf", format!("castle.gltf in {art}; did you mean castle.obj?")),
        ("arts/castle.obj", format!("arts in {top}; did you mean art?")),
        ("art/moat.obj", format!("moat.obj in {art}")),
    ] {
        let path = folder.path(name);
        for error in [
            read_text(&path).err(),
            Image::load(&path).err(),
            ModelData::load(&path).err(),
            Shader::load(&path).err(),
            SpriteSetData::load(&path).err(),
            Palette::load(&path).err(),
            Capture::load(&path).err(),
            Sprite::load(stage.renderer.resources(), &path).err(),
            Atlas::load(stage.renderer.resources(), &path).err(),
            Font::load(stage.renderer.resources(), &path).err(),
        ] {
            let expected = format!("{}: not found: there is no {cause}", path.display());
            assert_eq!(error.unwrap().to_string(), expected);
        }
    }
}

fn scripts_and_levels_in_a_legacy_encoding_open_or_name_it() {
    const CAUSE: &str = "the text's encoding is not UTF-8; save the file as UTF-8";
    let folder = Folder::new();
    let script = |bytes: &[u8]| {
        run(mygame("--headless --stats --json --input").arg(folder.write("keys", bytes)))
    };
    let level = |bytes: &[u8]| {
        run(fixture("sokobomber", "--headless --size 64x44 --solve --json")
            .arg(folder.write("level", bytes)))
    };
    let unmarked_utf16 =
        |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));

    assert_eq!(script(b"0 down space # caf\xe9").json()["draws"], 2);
    script(b"0 down a\n1\xa0up a").failed(1, &format!("keys:2: {CAUSE}"));
    script(&unmarked_utf16("0 down a")).failed(1, &format!("keys:1: {CAUSE}"));

    let titled = level(b"solution: r\ntitle: Caf\xe9\n@G");
    assert!(titled.errors.contains(&format!("level: line 2: {CAUSE}")), "{titled:?}");
    assert_eq!(titled.json()["outcome"], "won");
    level(b"solution: rr\n@\x94G").failed(1, &format!("level: line 2, column 2: {CAUSE}"));
    level(&unmarked_utf16("title: a\n@G")).failed(1, &format!("line 1, column 2: {CAUSE}"));
}
