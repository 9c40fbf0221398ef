//! How `scripts/test` ends when checks were skipped.

use std::process::Command;

use libtest_mimic::Trial;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![skipped_checks_are_listed_last_and_fail_in_ci]
}

fn skipped_checks_are_listed_last_and_fail_in_ci() {
    let folder = Folder::new();
    let script = |steps: &str, no_skips: &str| {
        let script = format!("source scripts/skips.sh; note_skips_in \"$0\"; {steps}; conclude");
        let mut bash = Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", &script]).arg(folder.path("log"));
        bash.current_dir(env!("CARGO_MANIFEST_DIR")).env("TWINFRAME_NO_SKIPS", no_skips);
        // A test that lacks the public files.
        bash.env("TEST", std::env::current_exe().unwrap()).env_remove("TWINFRAME_TEST_DATA");
        run(bash.env(crate::fixtures::VARIABLE, "public-files"))
    };
    let steps =
        r#"noting_skips "$TEST"; noting_skips "$TEST"; skip macOS; noting_skips echo result"#;
    let list = "were skipped:\n  macOS\n  the files of obj: TWINFRAME_TEST_DATA is not set\n";
    for (no_skips, code) in [("", 0), ("1", 1)] {
        let ended = script(steps, no_skips);
        assert!(ended.errors.ends_with(list) && !ended.errors.contains("All passed"), "{ended:?}");
        assert_eq!((ended.code, &*ended.output), (Some(code), "result"));
    }
    let whole = script("noting_skips true", "1");
    assert_eq!((whole.code, &*whole.errors), (Some(0), "All passed.\n"));
    let failed = script("noting_skips false", "");
    assert_eq!((failed.code, &*failed.errors), (Some(1), ""));
}
