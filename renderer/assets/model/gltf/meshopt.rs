//! Buffer views that meshoptimizer has compressed, as gltfpack writes them.

use gltf::json::Value;
use meshoptimizer_rs::{Limits, Workspace, codec};

use super::document::{Document, meshopt_of};
use crate::renderer::assets::model::builder::{Builder, Read};

/// Points each such view at what it unpacks to.
pub(super) fn unpack(document: &mut Document, builder: &mut Builder) -> Read<()> {
    let all = (0..document.root.buffer_views.len())
        .map(|it| (it, meshopt_of(&document.json["bufferViews"][it]).clone()));
    let packed = Vec::from_iter(all.filter(|it| !it.1.is_null()));
    for (number, view) in &packed {
        let bytes = whole(view, "count").saturating_mul(whole(view, "byteStride"));
        builder.reserve_unpacked(format_args!("buffer view {number}"), bytes)?;
    }
    for (number, view) in packed {
        builder.progress.check()?;
        let bytes =
            decode(document, &view).map_err(|cause| format!("buffer view {number}: {cause}"))?;
        let stride = document.root.buffer_views[number].byte_stride.map(|it| it.0);
        document.root.buffer_views[number] = document.add_buffer(bytes, stride)?;
    }
    Ok(())
}

fn whole(view: &Value, key: &str) -> u64 {
    view[key].as_u64().unwrap_or(0)
}

fn decode(document: &Document, view: &Value) -> Read<Vec<u8>> {
    let [buffer, count, stride] =
        ["buffer", "count", "byteStride"].map(|it| usize::try_from(whole(view, it)));
    let (count, stride) = (count?, stride?);
    let source = document.range(buffer?, whole(view, "byteOffset"), whole(view, "byteLength"));
    let source = source.ok_or("its meshopt data reaches past its buffer")?;
    let damaged = |cause| format!("its meshopt data is damaged ({cause})");
    let work = &mut Workspace::new(Limits { max_bytes: usize::MAX, ..Limits::default() });
    let mut bytes = match view["mode"].as_str() {
        Some("ATTRIBUTES") => codec::decode_vertex_buffer(count, stride, source, work),
        Some("TRIANGLES") => codec::decode_index_buffer(count, stride, source, work),
        Some("INDICES") => codec::decode_index_sequence(count, stride, source, work),
        _ => {
            return Err(
                format!("its meshopt mode {:.80} is unknown", view["mode"].to_string()).into()
            );
        }
    }
    .map_err(damaged)?;
    match view["filter"].as_str().unwrap_or("NONE") {
        "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, work),
        "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, work),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, work),
        "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, work),
        other => return Err(format!("its meshopt filter {other:.80} is unknown").into()),
    }
    .map_err(damaged)?;
    Ok(bytes)
}
