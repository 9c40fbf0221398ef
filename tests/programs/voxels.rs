//! The world of blocks.

use libtest_mimic::Trial;

use crate::game_loop::play_fixture;
use crate::process::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        churn_gives_the_same_picture_with_threads_and_without,
        digging_building_and_flying_replace_meshes,
        a_game_can_play_on_when_memory_runs_out,
    ]
}

const SMALL: &str = "--size 320x200 --chunks 20";

fn churn_gives_the_same_picture_with_threads_and_without() {
    // Below the map of the pool, which shows whether a slow frame let the pool rest.
    let picture = |flags| {
        let whole = screenshot(&mut fixture("voxels", &format!("--headless {SMALL} {flags}")));
        whole.bytes()[4 * 320 * 70..].to_vec()
    };
    let churned = picture("--frames 6 --churn 10");
    assert!(churned == picture("--frames 6 --churn 10 --no-threads"));
    assert!(churned != picture("--frames 6"));
    run(&mut fixture("voxels", "--headless --chunks 0")).failed(2, "from 1 to");
}

fn digging_building_and_flying_replace_meshes() {
    let pool = |script: &str| {
        // Looking down first, so that there is a block within reach.
        let script = format!("0 down down\n20 up down\n{script}");
        let flags = format!("{SMALL} --frames 26 --stats --json");
        let pool = play_fixture("voxels", &flags, &script).json()["pool"].take();
        let [live, peak, reserved, replacements] =
            ["live_bytes", "peak_live_bytes", "reserved_bytes", "replacements"]
                .map(|key| pool[key].as_u64().unwrap());
        assert!(0 < live && live <= peak && live <= reserved, "{pool}");
        replacements
    };
    assert_eq!(pool(""), 20);
    for script in ["22 down q", "22 down e", "22 down x", "20 down control\n20 down d"] {
        assert!(pool(script) > 20, "{script}");
    }
}

fn a_game_can_play_on_when_memory_runs_out() {
    let said = run(&mut fixture("cramped", "--headless --frames 5 --validate")).succeeded();
    assert!(said.starts_with("true: out of memory") && said.lines().count() == 1, "{said}");
}
