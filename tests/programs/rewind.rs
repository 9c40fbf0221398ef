//! `--rewind`, and the tool on a capture of several frames.

use std::process::Command;

use libtest_mimic::Trial;
use serde_json::json;
use twinframe::Capture;
use twinframe::prelude::*;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    let all = trials![
        each_kind_of_failure_and_f12_leave_the_last_seconds,
        the_tool_steps_through_explains_and_compares_any_frame
    ];
    let on_linux = trials![a_full_disk_loses_no_earlier_file];
    all.into_iter().chain(on_linux.into_iter().filter(|_| cfg!(target_os = "linux"))).collect()
}

/// A bar moves a pixel in each frame, and frame 20 alone has a red square. In frame 30 something goes wrong.
pub fn game(app: App) -> std::process::ExitCode {
    app.option::<String>("fault", "KIND", "What goes wrong").run(|ctx| {
        let fault = ctx.option::<String>("fault").unwrap_or_default();
        Ok(move |ctx: &Context, frame: &mut Frame| {
            let number = ctx.clock().frames();
            frame.fill_rect([number as f32, 0.0, 1.0, 9.0], Color::WHITE);
            if number == 20 {
                frame.fill_rect([0.0, 20.0, 9.0, 9.0], Color::RED);
            }
            match fault.as_str() {
                _ if number != 30 => {}
                "panic" => panic!("on purpose"),
                "error" => return Err("on purpose".into()),
                "draw" => frame.set_background([99.0; 3]),
                #[cfg(all(
                    feature = "fault-seam",
                    target_os = "linux",
                    target_pointer_width = "64"
                ))]
                "lost" => crate::faults::lose_device(),
                _ => {}
            }
            Ok(())
        })
    })
}

fn glitching(folder: &Folder, flags: &str) -> Command {
    let mut command =
        fixture("glitching", &format!("--headless --size 64x32 --frames 40 --rewind 0.25 {flags}"));
    command.current_dir(folder.path(""));
    command
}

/// The game's numbers for the first and the last frame of each capture in the folder.
fn spans(folder: &Folder) -> Vec<[u32; 2]> {
    let files = std::fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().path());
    let span = |capture: Capture| {
        let seconds = [0, capture.frame_count() - 1].map(|it| capture.frame_seconds(it).unwrap());
        seconds.map(|it| (60.0 * it).round() as u32 - 1)
    };
    files
        .filter(|it| it.extension().is_some_and(|it| it == "tfcap"))
        .map(|it| span(Capture::load(it).unwrap()))
        .collect()
}

fn each_kind_of_failure_and_f12_leave_the_last_seconds() {
    for (flags, code, expected) in [
        ("", 0, None),
        ("--fault panic", 1, Some([15, 29])),
        ("--fault error --no-threads", 1, Some([15, 29])),
        ("--fault draw --capture a.tfcap", 1, Some([16, 30])),
        ("--input keys", 0, Some([8, 22])),
        ("--capture a.tfcap", 0, Some([25, 39])),
        #[cfg(all(feature = "fault-seam", target_os = "linux", target_pointer_width = "64"))]
        ("--fault lost --no-threads", 0, Some([16, 30])),
    ] {
        let folder = Folder::new();
        folder.write("keys", "22 down f12");
        let ended = run(&mut glitching(&folder, flags));
        assert_eq!(
            (ended.code, spans(&folder)),
            (Some(code), Vec::from_iter(expected)),
            "{flags}: {ended:?}"
        );
    }
    for wrong in ["0", "-1", "nan", "soon"] {
        run(&mut mygame(&format!("--headless --rewind {wrong}"))).failed(2, "seconds above 0");
    }
}

fn the_tool_steps_through_explains_and_compares_any_frame() {
    let folder = Folder::new();
    run(&mut glitching(&folder, "--fault panic --overlay --capture a.tfcap"))
        .failed(1, "The last 15 frames are captured");
    let on = |words: &str| {
        let mut command = tool(words);
        command.current_dir(folder.path(""));
        command
    };
    assert_eq!(run(&mut on("info a.tfcap --json")).json()["frames"], 15);
    // The overlay covers that pixel too.
    let draws = |frame| {
        run(&mut on(&format!("explain a.tfcap 4,24 --json {frame}"))).json()["draws"].clone()
    };
    assert_eq!((draws(""), draws("--frame 4")), (json!([]), json!([])));
    assert_eq!(draws("--frame 5")[0]["file"], file!());
    for words in [
        "explain a.tfcap 4,24 --frame 15",
        "replay a.tfcap --headless --frame 15",
        "diff a.tfcap --frame 15",
    ] {
        run(&mut on(words)).failed(2, "frames 0 to 14");
    }
    let different = run(&mut on("diff a.tfcap --frame 5"));
    assert!(
        different.code == Some(1) && different.output.contains("position [19.0,0.0] -> [20.0,0.0]"),
        "{different:?}"
    );
    run(&mut on("diff a.tfcap a.tfcap --frame 5")).succeeded();

    let tap = |(at, key)| format!("{at} down {key}\n{at} up {key}\n");
    for (flags, keys, frame) in [
        ("", "left left", 12),
        ("--frame 3", "right", 4),
        ("", "home space x x space x", 2),
        ("--play --frames 99", "", 14),
    ] {
        folder.write("keys", String::from_iter(keys.split_whitespace().enumerate().map(tap)));
        assert_eq!(
            run(&mut on(&format!("replay a.tfcap --headless --json --input keys {flags}"))).json()
                ["frame"],
            frame,
            "{keys}"
        );
    }
    folder.write("keys", "0 move 41,117\n1 down mouse-left");
    assert_eq!(
        run(&mut on("replay a.tfcap --headless --json --input keys --size 256x200")).json()["pixel"],
        json!([10, 20])
    );
}

fn a_full_disk_loses_no_earlier_file() {
    let folder = Folder::new();
    run(mygame("--headless --capture").arg(folder.path("mygame-1.tfcap"))).succeeded();
    let before = std::fs::read(folder.path("mygame-1.tfcap")).unwrap();
    for flags in ["--hold f12", "--capture mygame-1.tfcap"] {
        let mut limited = program("sh".as_ref(), "-c");
        limited.arg(format!(
            "trap '' XFSZ; ulimit -f 1; exec \"$0\" --headless --frames 9 --rewind 1 {flags}"
        ));
        let ended = run(limited.arg(env!("CARGO_BIN_EXE_mygame")).current_dir(folder.path("")));
        assert!(format!("{ended:?}").contains("too large"), "{ended:?}");
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
        assert_eq!(std::fs::read(folder.path("mygame-1.tfcap")).unwrap(), before);
    }
}
