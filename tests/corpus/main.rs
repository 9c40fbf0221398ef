//! What users made with each release still opens, builds and runs. `scripts/corpus` adds a release.
//!
//! A line of a release's `runs.txt` is `NAME PROGRAM ARGUMENTS`. Today's code must give the picture
//! and the report that the release gave, which are kept under that name.

#[path = "../programs/process.rs"]
#[expect(dead_code, reason = "these tests use a part")]
mod process;
#[path = "../../examples/sokobomber/main.rs"]
mod sokobomber;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use twinframe::Image;

use self::process::{Running, fixture, tool};
use self::support::Folder;

mod fixtures {
    /// Names the program that this one is to be, when it is started again.
    pub const VARIABLE: &str = "TWINFRAME_CORPUS_PROGRAM";
}

/// Each is a file of the manual's. One that is marked `main` is a whole program, and the rest only build.
macro_rules! release {
    ($release:literal; $($name:ident $($main:ident)?,)+) => {
        $(mod $name {
            include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corpus/", $release, "/programs/", stringify!($name), ".rs"));
            $(pub fn run() -> std::process::ExitCode { std::process::Termination::report($main()) })?
        })+
        pub const PROGRAMS: &[(&str, fn() -> std::process::ExitCode)] =
            &[$($(({ stringify!($main); stringify!($name) }, $name::run),)?)+];
    };
}

macro_rules! releases {
    ($($module:ident: $release:literal,)*) => {
        $(#[allow(dead_code, unused, clippy::all, reason = "they are as the manual had them")]
        mod $module {
            include!(concat!($release, "/programs.rs"));
        })*
        const RELEASES: &[(&str, &[Program])] = &[$(($release, $module::PROGRAMS)),*];
    };
}

type Program = (&'static str, fn() -> ExitCode);

include!("releases.rs");

fn main() -> ExitCode {
    if let Ok(wanted) = std::env::var(fixtures::VARIABLE) {
        let named = |&(release, programs): &(&str, &'static [Program])| {
            programs.iter().find(|(name, _)| wanted == format!("{release}/corpus_{name}"))
        };
        return RELEASES.iter().find_map(named).map_or_else(sokobomber::main, |(_, main)| main());
    }
    let mut tests = Vec::new();
    for &(release, _) in RELEASES {
        let mut add = |name: &str, test: Box<dyn FnOnce() + Send>| {
            tests.push(Trial::test(format!("{release}::{name}"), || {
                test();
                Ok(())
            }));
        };
        add("stored_files_are_unedited", Box::new(|| stored_files_are_unedited(release)));
        add("each_size_is_compared_or_gone", Box::new(|| each_size_is_compared_or_gone(release)));
        for line in read(release, "runs.txt").lines().map(String::from) {
            let name = line.split(' ').next().unwrap().to_owned();
            add(&name, Box::new(move || runs_as_it_did(release, &line)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}

fn folder(release: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus").join(release)
}

fn read(release: &str, file: &str) -> String {
    std::fs::read_to_string(folder(release).join(file)).unwrap()
}

fn stored_files_are_unedited(release: &str) {
    let mut check = Command::new("sha256sum");
    let ended = Running::start(
        check.args(["--check", "--quiet", "SHA256SUMS"]).current_dir(folder(release)),
    );
    let ended = ended.end();
    assert_eq!(ended.code, Some(0), "{ended:?}");
}

fn each_size_is_compared_or_gone(release: &str) {
    let report = twinframe::sizeof_report();
    report.compare(&read(release, "sizeof.json")).unwrap();

    // With a size that nothing has, each entry shows among the changes unless it is passed over.
    const ODD: u64 = 987_654_321;
    let mut saved: Value = serde_json::from_str(&read(release, "sizeof.json")).unwrap();
    let mut entries = 0;
    let mut spoil = |size: &mut Value| (*size, entries) = (ODD.into(), entries + 1);
    for of_type in saved["types"].as_array_mut().unwrap() {
        spoil(&mut of_type["size"]);
        of_type["fields"].as_array_mut().unwrap().iter_mut().for_each(|it| spoil(&mut it["size"]));
    }
    saved["per_item"].as_object_mut().unwrap().values_mut().for_each(&mut spoil);
    for total in ["fixed_bytes", "per_draw_bytes", "per_pair_bytes"] {
        spoil(&mut saved["budget"][total]);
    }
    let compared = serde_json::to_value(report.compare(&saved.to_string()).unwrap()).unwrap();
    let changes = compared["changes"].as_array().unwrap().iter().filter(|it| it["before"] == ODD);
    assert_eq!(changes.clone().count(), entries);

    // What was only renamed is still compared.
    const GONE: [&str; 12] = [
        "DrawList.pair_numbers",
        "DrawList.pairs",
        "MeshData.family",
        "Pairs",
        "Pairs.effects",
        "Pairs.forgotten",
        "Pairs.meshes",
        "Pairs.slots",
        "Pairs.table",
        "SnapshotView.first_draw",
        "SnapshotView.first_frozen",
        "SnapshotView.first_sprite",
    ];
    let gone = changes.filter(|it| it["after"].is_null()).map(|it| it["name"].as_str().unwrap());
    assert_eq!(Vec::from_iter(gone.filter(|it| !GONE.contains(it))), [""; 0]);
}

fn runs_as_it_did(release: &str, line: &str) {
    let mut words = line.splitn(3, ' ');
    let [name, program, arguments] = [(); 3].map(|()| words.next().unwrap_or_default());
    let mut command = match program {
        "twinframe" => tool(arguments),
        _ => fixture(&format!("{release}/{program}"), arguments),
    };
    let (stored, scratch) = (folder(release), Folder::new());
    let picture = stored.join(format!("pictures/{name}.png"));
    if picture.exists() {
        command.args(["--headless", "--validate", "--screenshot"]).arg(scratch.path("now.png"));
    }
    // A program that is given no files may write some of its own.
    command.current_dir(if arguments.is_empty() { scratch.path("") } else { stored.clone() });
    let ended = Running::start(&mut command).end();
    assert_eq!(ended.code, Some(0), "{ended:?}");

    if picture.exists() {
        let [then, now] = [picture, scratch.path("now.png")].map(|it| Image::load(it).unwrap());
        let source = std::fs::read_to_string(
            stored.join(format!("programs/{}.rs", program.trim_start_matches("corpus_"))),
        );
        match release == "7170c97" && source.is_ok_and(|it| it.contains("draw_text")) {
            true => assert_same_but_for_glyph_edges(&then, &now),
            false => assert_same_picture(&then, &now),
        }
    }
    if let Ok(report) = std::fs::read_to_string(stored.join(format!("reports/{name}.json"))) {
        let [then, now] = [report, ended.output].map(|it| it.parse::<Value>().unwrap());
        // A report may gain keys.
        then.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&now[key], value));
    }
}

/// Another driver may round a channel otherwise, and put a few pixels on the other side of an edge.
fn assert_same_picture(then: &Image, now: &Image) {
    assert_eq!(then.size(), now.size());
    let pairs = then.bytes().chunks(4).zip(now.bytes().chunks(4));
    let is_different = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
    let (all, different) = (pairs.len(), pairs.filter(is_different).count());
    assert!(different * 1000 <= all, "{different} of {all} pixels differ");
}

/// That release hinted its glyphs, and made light ones too heavy. Their ink must still lie in the same squares of 4 by 4.
fn assert_same_but_for_glyph_edges(then: &Image, now: &Image) {
    let twinframe::Size { width, height } = then.size();
    for (x, y) in (0..width / 4).flat_map(|x| (0..height / 4).map(move |y| (4 * x, 4 * y))) {
        let sum = |picture: &Image, channel: usize| -> u32 {
            (0..16).map(|n| u32::from(picture.pixel(x + n % 4, y + n / 4).unwrap()[channel])).sum()
        };
        let most = (0..3).map(|it| sum(then, it).abs_diff(sum(now, it)) / 16).max();
        assert!(most <= Some(96), "{most:?} at {x},{y}");
    }
}
