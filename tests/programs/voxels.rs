//! The world of blocks.

use libtest_mimic::Trial;
use twinframe::GameTest;

use crate::process::*;
use crate::trials;
use crate::voxels_example::{Voxels, app};

pub fn tests() -> Vec<Trial> {
    trials![
        churn_gives_the_same_picture_with_threads_and_without,
        digging_building_and_flying_replace_meshes,
        a_game_can_play_on_when_memory_runs_out,
    ]
}

fn start(flags: &[&str]) -> GameTest<Voxels> {
    app().test(
        &[&["--validate", "--size", "320x200", "--chunks", "20"], flags].concat(),
        Voxels::new,
    )
}

fn churn_gives_the_same_picture_with_threads_and_without() {
    // Below the map of the pool, which shows whether a slow frame let the pool rest.
    let picture = |flags| start(flags).run(6).picture().bytes()[4 * 320 * 70..].to_vec();
    let churned = picture(&["--churn", "10"]);
    assert!(churned == picture(&["--churn", "10", "--no-threads"]));
    assert!(churned != picture(&[]));
    run(&mut fixture("voxels", "--headless --chunks 0")).failed(2, "from 1 to");
}

fn digging_building_and_flying_replace_meshes() {
    let replacements = |script| {
        // Looking down first, so that there is a block within reach.
        let pool = start(&[]).play("0 down down\n20 up down").play(script).run(5).stats().pool;
        let live = pool.live_bytes;
        assert!(
            0 < live && live <= pool.peak_live_bytes && live <= pool.reserved_bytes,
            "{pool:?}"
        );
        pool.replacements
    };
    assert_eq!(replacements(""), 20);
    for script in ["1 down q", "1 down e", "1 down x", "0 down control\n0 down d"] {
        assert!(replacements(script) > 20, "{script}");
    }
}

fn a_game_can_play_on_when_memory_runs_out() {
    let said = run(&mut fixture("cramped", "--headless --frames 5 --validate")).succeeded();
    assert!(said.starts_with("true: out of memory") && said.lines().count() == 1, "{said}");
}
