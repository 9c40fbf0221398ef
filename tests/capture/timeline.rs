//! The timeline, and its trace.

use serde_json::Value;
use twinframe::prelude::*;

use crate::support::*;

/// Each span's lane, name, start and end.
fn spans(stage: &Stage) -> Vec<(String, String, f64, f64)> {
    let folder = Folder::new();
    stage.renderer.timeline().save(folder.path("trace.json")).unwrap();
    let trace: Value =
        serde_json::from_slice(&std::fs::read(folder.path("trace.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let lane = |tid: &Value| {
        text(
            &events.iter().find(|it| it["name"] == "thread_name" && it["tid"] == *tid).unwrap()["args"]
                ["name"],
        )
    };
    Vec::from_iter(events.iter().filter(|it| it["ph"] == "X").map(|it| {
        let [start, length] = [&it["ts"], &it["dur"]].map(|it| it.as_f64().unwrap());
        (lane(&it["tid"]), text(&it["name"]), start, start + length)
    }))
}

#[test]
fn each_thread_and_the_gpu_has_a_lane_of_nested_spans() {
    const ODD: &str = "a \"quoted\"\n\\ name";
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([8, 8], TextureFormat::R8).label("mask"));
    let timeline = stage.renderer.timeline().clone();
    drop(timeline.span("too early"));
    timeline.set_capacity(1000);
    for _ in 0..3 {
        stage.picture(|frame, square, plain| {
            let _span = timeline.span(ODD);
            frame.begin_view(View::new().target(&target));
            frame.draw(square, plain, Transform::IDENTITY);
        });
    }
    stage.renderer.shutdown().unwrap();
    let all = spans(&stage);
    let here = std::thread::current().name().unwrap().to_owned();
    for (lane, name, count) in [
        (&here[..], "too early", 0),
        (&here, "build a frame", 3),
        (&here, ODD, 3),
        ("render", "draw a frame", 3),
        ("GPU", "view 0", 3),
        ("GPU", "view 1: mask", 3),
    ] {
        assert_eq!(all.iter().filter(|it| it.0 == lane && it.1 == name).count(), count, "{name}");
    }
    for (number, outer) in all.iter().enumerate() {
        let mut later = all[number + 1..].iter().filter(|it| it.0 == outer.0);
        assert!(later.all(|it| it.2 > outer.3 - 0.01 || it.3 < outer.3 + 0.01), "{outer:?}");
    }
    timeline.set_capacity(2);
    drop(timeline.span("last"));
    assert_eq!(spans(&stage).len(), 2);
}
