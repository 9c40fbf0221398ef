//! `--sizeof`, its baselines, and the memory in `--stats`.

use std::fs;

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::command_line::without_a_driver;
use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        the_sizeof_report_needs_no_driver_and_adds_up,
        a_baseline_catches_growth,
        each_entry_of_a_baseline_is_compared_or_reported_gone,
        a_baseline_that_compares_nothing_is_trouble,
        growth_that_is_only_now_counted_is_named_and_passes,
        a_games_own_type_is_in_its_report_and_its_baseline,
        the_table_by_label_adds_up_to_the_total,
    ]
}

fn the_sizeof_report_needs_no_driver_and_adds_up() {
    let report = run(&mut without_a_driver("--sizeof --json")).json();
    let number = |value: &Value| value.as_u64().unwrap();
    let total =
        |list: &Value, key| list.as_array().unwrap().iter().map(|i| number(&i[key])).sum::<u64>();
    let types = report["types"].as_array().unwrap();
    let size = |name| number(&types.iter().find(|layout| layout["name"] == name).unwrap()["size"]);

    let pointer = number(&report["pointer_width"]) / 8;
    assert_eq!([size("Mesh"), size("Effect"), size("FrameConstants")], [pointer, pointer, 152]);
    assert_eq!(size("Snapshot"), size_of::<twinframe::Snapshot>() as u64);
    assert!(size("MeshRecord") <= 32 && size("EffectRecord") <= 32);
    assert!(number(&report["per_item"]["draw"]) <= 64);
    for layout in types {
        assert_eq!(total(&layout["fields"], "size") + number(&layout["padding"]), layout["size"]);
    }
    for (item, bytes) in report["per_item"].as_object().unwrap() {
        assert_eq!(total(&report["per_item_parts"][item], "bytes"), *bytes);
    }
    let budget = &report["budget"];
    assert_eq!(total(&budget["items"], "fixed_bytes"), budget["fixed_bytes"]);

    let text = run(&mut without_a_driver("--sizeof")).succeeded();
    let first_screen = Vec::from_iter(text.lines().take(20)).join("\n");
    for key in [&report["target"], &budget["formula"]] {
        assert!(first_screen.contains(key.as_str().unwrap()));
    }
    for (item, bytes) in report["per_item"].as_object().unwrap() {
        let has = |line: &str| line.starts_with(item) && line.ends_with(&format!(" {bytes}"));
        assert!(first_screen.lines().any(has), "{item}");
        let sum = text.lines().find_map(|it| it.strip_prefix(&format!("{item} = "))).unwrap();
        let (terms, sum) = sum.split_once(" = ").unwrap();
        let terms = terms.split(" + ").map(|it| it.parse::<u64>().unwrap());
        assert_eq!([terms.sum::<u64>(), sum.parse().unwrap()], [number(bytes); 2]);
    }
}

fn a_baseline_catches_growth() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let compare = |draw: u64| {
        let mut saved = run(&mut mygame("--sizeof --json")).json();
        saved["per_item"]["draw"] = draw.into();
        fs::write(&file, format!("\u{feff}{saved:#}").replace('\n', "\r\n")).unwrap();
        run(mygame("--sizeof --baseline").arg(file.path()))
    };
    let now = serde_json::to_value(twinframe::sizeof_report()).unwrap()["per_item"]["draw"]
        .as_u64()
        .unwrap();
    assert_eq!(compare(now).succeeded(), "Nothing changed.");
    assert!(compare(now + 1).succeeded().ends_with("shrank"));
    let grown = compare(now - 1);
    assert!(grown.output.contains("per_item.draw") && grown.output.ends_with("grew"));
    grown.failed(1, "has grown");
}

fn each_entry_of_a_baseline_is_compared_or_reported_gone() {
    let report = twinframe::sizeof_report();
    let mut saved = serde_json::to_value(&report).unwrap();
    let twice = serde_json::json!({"name": "Mesh", "size": 1});
    saved["types"].as_array_mut().unwrap().push(twice);
    saved["types"][0]["fields"][0]["name"] = "old".into();
    saved["per_item"]["voxel"] = 2.into();
    saved["budget"]["items"][0]["per_draw_bytes"] = 3.into();
    let old = serde_json::json!({"name": "old", "fixed_bytes": 4});
    saved["budget"]["items"].as_array_mut().unwrap().push(old);

    let comparison = report.compare(&saved.to_string()).unwrap();
    let (now, compared) = (serde_json::json!(report), serde_json::json!(comparison));
    let changes = compared["changes"].as_array().unwrap().iter();
    let changes = changes.filter_map(|it| {
        Some((it["name"].as_str()?, it["before"].as_u64()?, it["after"].as_u64()))
    });
    let expected = [
        ("Mesh (2)", 1, None),
        ("Mesh.old", size_of::<usize>() as u64, None),
        ("budget.old.fixed_bytes", 4, None),
        (
            "budget.snapshots.per_draw_bytes",
            3,
            now["budget"]["items"][0]["per_draw_bytes"].as_u64(),
        ),
        ("per_item.voxel", 2, None),
    ];
    assert_eq!((Vec::from_iter(changes), comparison.grew), (expected.into(), true));
}

fn against(saved: impl ToString) -> Ended {
    let folder = Folder::new();
    run(mygame("--sizeof --baseline").arg(folder.write("saved.json", saved.to_string())))
}

fn a_baseline_that_compares_nothing_is_trouble() {
    let with = |key: &str, value| {
        let mut saved = json!(twinframe::sizeof_report());
        *saved.pointer_mut(key).unwrap() = value;
        saved
    };
    against(with("/types", json!([]))).failed(2, "`types` is empty");
    against(with("/per_item", json!({}))).failed(2, "`per_item` is empty");
    against(with("/budget/items", json!([]))).failed(2, "`budget.items` is empty");
    against(with("/types", json!([{"name": "Other", "size": 1}]))).failed(2, "none of");
    ["", "{}", "[]"].into_iter().for_each(|text| against(text).failed(2, "saved.json"));
    run(&mut mygame("--sizeof --baseline nowhere.json")).failed(2, "nowhere.json");
}

fn growth_that_is_only_now_counted_is_named_and_passes() {
    let without = |row: &str, less: u64| {
        let mut saved = json!(twinframe::sizeof_report());
        let items = saved["budget"]["items"].as_array_mut().unwrap();
        let item = items.remove(items.iter().position(|it| it["name"] == row).unwrap());
        let total = &mut saved["budget"]["fixed_bytes"];
        *total = json!(total.as_u64().unwrap() - item["fixed_bytes"].as_u64().unwrap() - less);
        against(saved)
    };
    let said = without("device", 0).succeeded();
    let counted = said.lines().filter(|it| it.ends_with("now counted"));
    let names = Vec::from_iter(counted.filter_map(|it| it.split(' ').next()));
    assert_eq!(names, ["budget.device.fixed_bytes", "budget.fixed_bytes"]);
    without("device", 1).failed(1, "has grown");
    without("staging ring", 0).failed(1, "has grown");
}

fn a_games_own_type_is_in_its_report_and_its_baseline() {
    let mut saved = run(&mut fixture("probe", "--sizeof --json")).json();
    let own = saved["types"].as_array_mut().unwrap().last_mut().unwrap();
    assert_eq!((&own["name"], own["fields"].as_array().unwrap().len()), (&json!("Probe"), 3));
    own["size"] = 1.into();
    let folder = Folder::new();
    let path = folder.write("saved.json", saved.to_string());
    let grown = run(fixture("probe", "--sizeof --baseline").arg(path));
    assert!(grown.output.lines().any(|it| it.starts_with("Probe ") && it.ends_with("grew")));
    grown.failed(1, "has grown");
}

fn the_table_by_label_adds_up_to_the_total() {
    let view = |flags| {
        run(&mut tool(&format!("view tests/corpus/template/house.glb --headless --stats {flags}")))
    };
    let stats = view("--json").json();
    let labels = stats["labels"].as_array().unwrap();
    let total: u64 = labels.iter().map(|it| it["gpu_bytes"].as_u64().unwrap()).sum();
    assert_eq!(total, stats["gpu_memory"]["used_bytes"]);
    assert!(stats["resident_bytes"].as_u64() > stats["cpu_memory"]["reserved_bytes"].as_u64());
    for kind in ["mesh", "effect", "texture"] {
        let mut own = labels.iter().filter(|it| it["kind"] == kind).peekable();
        assert!(own.peek().is_some(), "{kind}");
        assert!(own.all(|it| it["label"].as_str().unwrap().contains("house")), "{labels:#?}");
    }
    let text = view("").succeeded();
    assert!(text.lines().any(|it| it.starts_with("total") && it.ends_with(&format!(" {total}"))));
}
