//! The timeline as a file, in Chrome's trace format.

use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::json;

use crate::renderer::assets::file;
use crate::renderer::error::Result;
use crate::renderer::frame::{Event, Kind, Timeline};

impl Timeline {
    /// Writes the spans that it has kept as JSON, which Perfetto and `chrome://tracing` open. There
    /// is a lane for each thread, and one for the GPU.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut events = self.latest(usize::MAX);
        // Of two that start together, the outer must come first.
        events.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
        file::write_with(path.as_ref(), |file| {
            let (mut file, mut lanes) = (BufWriter::new(file), Vec::new());
            let process = json!({"ph": "M", "name": "process_name", "pid": 1, "tid": 0, "args": {"name": "Twinframe"}});
            write!(file, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}")?;
            for Event { kind, name, thread, start, end } in &events {
                let lane = (*kind != Kind::Gpu).then(|| thread.id());
                let tid = 1 + lanes.iter().position(|&it| it == lane).unwrap_or(lanes.len());
                if tid > lanes.len() {
                    lanes.push(lane);
                    let name = lane.map_or("GPU", |_| thread.name().unwrap_or("worker"));
                    let lane = json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": name}});
                    write!(file, ",\n{lane}")?;
                }
                let category = match kind {
                    Kind::ApplicationWork | Kind::RenderWork => "work",
                    Kind::ApplicationWait | Kind::RenderWait => "wait",
                    Kind::Gpu => "gpu",
                    Kind::Own => "game",
                };
                let [ts, dur] =
                    [*start - events[0].start, *end - *start].map(|it| it.as_nanos() as f64 / 1e3);
                let span = json!({"ph": "X", "name": name, "cat": category, "pid": 1, "tid": tid, "ts": ts, "dur": dur});
                write!(file, ",\n{span}")?;
            }
            writeln!(file, "\n]}}").and_then(|()| file.flush())
        })
    }
}
