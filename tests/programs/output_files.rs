//! A run never loses a file: not its inputs, not a read-only one, and not one of its own outputs.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;
use twinframe::Capture;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        no_output_replaces_a_file_that_the_run_has_read,
        no_output_replaces_a_file_that_is_first_read_in_mid_run,
        two_outputs_cannot_share_a_name_however_it_is_spelt,
        an_output_that_cannot_be_written_is_refused_before_the_game_starts,
        saving_does_not_replace_a_read_only_file,
        outputs_may_be_devices_pipes_and_links,
        a_run_with_no_frame_writes_no_file,
        numbered_captures_pass_over_links_and_other_outputs,
    ]
}

const FLAGS: [&str; 4] = ["screenshot", "capture", "record", "trace"];

fn run_in(folder: &Folder, mut command: Command) -> Ended {
    run(command.current_dir(folder.path("")))
}

pub fn names_in(folder: &Folder) -> Vec<String> {
    let names = folder.path("").read_dir().unwrap().map(|it| it.unwrap().file_name());
    let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
    names.sort();
    names
}

fn make_read_only(path: &Path) {
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
}

fn no_output_replaces_a_file_that_the_run_has_read() {
    let folder = Folder::new();
    let obj = "mtllib house.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    let files = [
        ("house.obj", obj.into()),
        ("house.mtl", "newmtl a\nmap_Kd house.png\n".into()),
        ("house.png", png_file(1, &[255, 0, 0, 255], &[], [&[], &[]])),
        ("levels.txt", "@G".into()),
        ("notes.txt", "0 down a".into()),
    ];
    files.iter().for_each(|(name, bytes)| _ = folder.write(name, bytes));
    for (command, cause) in [
        (tool("view house.obj --headless --screenshot house.png"), "--screenshot would overwrite"),
        (tool("view house.obj --headless --trace ./house.mtl"), "--trace would overwrite"),
        (mygame("--headless --input notes.txt --record notes.txt"), "--record would overwrite"),
        (fixture("sokobomber", "--headless levels.txt --capture levels.txt"), "would overwrite"),
        (fixture("reads-first", "--headless --trace notes.txt"), "would overwrite notes.txt"),
        (fixture("reads-first", "--headless --trace=notes.txt"), "would overwrite notes.txt"),
    ] {
        run_in(&folder, command).failed(2, cause);
    }
    for (name, bytes) in &files {
        assert_eq!(&fs::read(folder.path(name)).unwrap(), bytes, "{name}");
    }
    assert_eq!(names_in(&folder).len(), files.len());

    // One that it has not read is replaced.
    run_in(&folder, mygame("--headless --size 3x2 --screenshot house.png")).succeeded();
    assert_eq!(read_png(&folder.path("house.png")).size(), [3, 2].into());
}

fn no_output_replaces_a_file_that_is_first_read_in_mid_run() {
    for (flag, other) in FLAGS.into_iter().zip(FLAGS.into_iter().rev()) {
        let folder = Folder::new();
        let notes = folder.write("notes.txt", "mine");
        let flags = format!("--headless --frames 4 --{flag} ./notes.txt --{other} other");
        run_in(&folder, fixture("reads-late", &flags)).failed(1, "a file that the run read");
        assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
        assert_eq!(names_in(&folder), ["notes.txt", "other"]);
    }
}

fn two_outputs_cannot_share_a_name_however_it_is_spelt() {
    let folder = Folder::new();
    fs::hard_link(folder.write("in/old", "mine"), folder.path("hard")).unwrap();
    let mut pairs = vec![["a", "a"], ["a", "./a"], ["a", "in/../a"], ["in/old", "hard"]];
    #[cfg(unix)]
    {
        for (target, link) in [("a", "to-a"), ("in/old", "to-old"), ("in", "to-in")] {
            std::os::unix::fs::symlink(target, folder.path(link)).unwrap();
        }
        pairs.extend([["a", "to-a"], ["in/old", "to-old"], ["in/a", "to-in/a"]]);
    }
    let before = names_in(&folder);
    for ([first, second], flag) in pairs.into_iter().zip(FLAGS[1..].iter().cycle()) {
        run_in(&folder, mygame(&format!("--headless --screenshot {first} --{flag} {second}")))
            .failed(2, &format!("--screenshot and --{flag} both name {second}"));
    }
    assert_eq!(names_in(&folder), before);
}

fn an_output_that_cannot_be_written_is_refused_before_the_game_starts() {
    let folder = Folder::new();
    make_read_only(&folder.write("kept", "mine"));
    let mut cases = vec![
        ("kept", "it is read-only"),
        ("no/file", "its folder does not exist"),
        ("new/", "its folder does not exist"),
    ];
    if cfg!(target_os = "linux") {
        // Not even root can make a file there.
        cases.push(("/proc/file", "its folder cannot be written"));
    }
    for flag in FLAGS {
        for (path, cause) in &cases {
            let ended = run_in(&folder, fixture("states", &format!("--headless --{flag} {path}")));
            assert_eq!(ended.output, "");
            ended.failed(1, &format!("{path}: {cause}"));
        }
    }
    assert_eq!(fs::read_to_string(folder.path("kept")).unwrap(), "mine");
}

fn saving_does_not_replace_a_read_only_file() {
    let folder = Folder::new();
    run_in(&folder, mygame("--headless --size 4x4 --screenshot a.png --capture b")).succeeded();
    let kept = folder.write("kept", "mine");
    make_read_only(&kept);
    let (image, capture) = (read_png(&folder.path("a.png")), Capture::load(folder.path("b")));
    for saved in [image.save_png(&kept), capture.unwrap().save(&kept)] {
        assert_eq!(saved.unwrap_err().to_string(), format!("{}: it is read-only", kept.display()));
    }
    assert_eq!(fs::read_to_string(kept).unwrap(), "mine");
}

fn outputs_may_be_devices_pipes_and_links() {
    #[cfg(unix)]
    {
        let folder = Folder::new();
        std::os::unix::fs::symlink("new.png", folder.path("link")).unwrap();
        let flags = "--capture /dev/null --record /dev/null --trace /dev/stdout --screenshot link";
        let trace = run_in(&folder, mygame(&format!("--headless --size 4x3 {flags}"))).json();
        assert!(trace["traceEvents"].as_array().unwrap().iter().any(|it| it["name"] == "submit"));
        assert_eq!(read_png(&folder.path("new.png")).size(), [4, 3].into());
        assert!(folder.path("link").is_symlink());
    }
}

fn a_run_with_no_frame_writes_no_file() {
    let folder = Folder::new();
    let good = ["good.gif", "good.json"].map(|name| folder.write(name, "good"));
    run_in(&folder, tool("view missing.glb --headless --trace good.json --record good.gif"))
        .failed(1, "missing.glb: not found");
    run_in(&folder, mygame("--headless --frames 0 --trace good.json")).failed(0, "no frame");
    run_in(&folder, fixture("stillborn", "--headless --trace new.json --record new.gif"))
        .failed(1, "no level to play");
    assert_eq!(good.map(|path| fs::read_to_string(path).unwrap()), ["good", "good"]);
    assert_eq!(names_in(&folder), ["good.gif", "good.json"]);
}

fn numbered_captures_pass_over_links_and_other_outputs() {
    let folder = Folder::new();
    folder.write("keys", "0 down f12\n1 down space");
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", folder.path("mygame-1.tfcap")).unwrap();
    #[cfg(not(unix))]
    folder.write("mygame-1.tfcap", "mine");
    run_in(&folder, mygame("--headless --input keys --capture mygame-2.tfcap")).succeeded();
    assert_eq!(names_in(&folder), ["keys", "mygame-1.tfcap", "mygame-2.tfcap", "mygame-3.tfcap"]);
    let draws = |name| Capture::load(folder.path(name)).unwrap().info().draws;
    assert_eq!(["mygame-2.tfcap", "mygame-3.tfcap"].map(draws), [2, 1]);
}
