//! glTF's animations.

use std::sync::Arc;

use gltf::json::{self, Index, Value};
use rustc_hash::FxHashMap;

use super::document::{Document, index, list, name};
use super::nodes::Nodes;
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::data::{Channel, Clip, ClipData, Interpolation, Property};

struct ClipReader<'a> {
    document: &'a Document<'a>,
    nodes: &'a Nodes,
    /// By accessor, numbers in an element, and whether they are times. Many channels have the same ones.
    keys: FxHashMap<(usize, usize, bool), Arc<[f32]>>,
}

pub(super) fn read(document: &Document, nodes: &Nodes, builder: &mut Builder) -> Read<()> {
    let mut reader = ClipReader { document, nodes, keys: FxHashMap::default() };
    for (number, animation) in list(&document.json["animations"]).iter().enumerate() {
        let (name, mut channels) = (name(animation), Vec::new());
        for (place, channel) in list(&animation["channels"]).iter().enumerate() {
            let read = reader.channel(animation, channel, builder);
            channels.extend(read.map_err(|cause| {
                format!("animation {number} \"{name:.80}\", channel {place}: {cause}")
            })?);
        }
        let seconds = channels.iter().filter_map(|it| it.times.last().copied()).fold(0.0, f32::max);
        builder.tree.clips.push(Clip(Arc::new(ClipData {
            name: name.into(),
            seconds,
            channels,
            fingerprint: 0,
        })));
    }
    Ok(())
}

impl ClipReader<'_> {
    /// `None` for one that moves nothing of a node, such as an extension's.
    fn channel(
        &mut self,
        animation: &Value,
        channel: &Value,
        builder: &mut Builder,
    ) -> Read<Option<Channel>> {
        let Some(node) = index::<json::Node>(&channel["target"]["node"]) else { return Ok(None) };
        let node = self.nodes.number(node.value())?;
        let (property, width) = match channel["target"]["path"].as_str() {
            Some("translation") => (Property::Translation, 3),
            Some("rotation") => (Property::Rotation, 4),
            Some("scale") => (Property::Scale, 3),
            Some("weights") => (Property::Weights, builder.tree.nodes[node].weights.len()),
            _ => {
                builder.warn(format_args!(
                    "an animation of {:.80} is left out",
                    channel["target"]["path"].to_string()
                ));
                return Ok(None);
            }
        };
        let sampler =
            index::<()>(&channel["sampler"]).and_then(|it| animation["samplers"].get(it.value()));
        let sampler = sampler.ok_or("its sampler is not there")?;
        let (interpolation, per_key) = match sampler["interpolation"].as_str().unwrap_or("LINEAR") {
            "STEP" => (Interpolation::Step, width),
            "LINEAR" => (Interpolation::Linear, width),
            "CUBICSPLINE" => (Interpolation::CubicSpline, 3 * width),
            other => return Err(format!("its interpolation {other:.80} is unknown").into()),
        };
        let [input, output] = ["input", "output"]
            .map(|it| index(&sampler[it]).ok_or(format!("its sampler has no {it}")));
        let times = self.numbers((input?, true), 1, builder)?;
        if times.is_empty() || width == 0 {
            return Ok(None);
        }
        let values = self.numbers(
            (output?, false),
            if property == Property::Weights { 1 } else { width },
            builder,
        )?;
        match (values.len(), times.len().saturating_mul(per_key)) {
            (given, needed)
                if given < needed || given > needed && property == Property::Weights =>
            {
                Err(format!("its {} keys need {needed} numbers, and have {given}", times.len())
                    .into())
            }
            _ => Ok(Some(Channel { node, property, interpolation, times, values })),
        }
    }

    fn numbers(
        &mut self,
        (index, are_times): (Index<json::Accessor>, bool),
        components: usize,
        builder: &mut Builder,
    ) -> Read<Arc<[f32]>> {
        let key = (index.value(), components, are_times);
        if let Some(known) = self.keys.get(&key) {
            return Ok(known.clone());
        }
        let accessor = self.document.accessor(index, 0)?;
        if accessor.components != components {
            return Err(format!(
                "accessor {index} has {} numbers in each element, and not {components}",
                accessor.components
            )
            .into());
        }
        builder.progress.check()?;
        builder.reserve_unpacked(
            format_args!("accessor {index}"),
            4 * components as u64 * accessor.count as u64,
        )?;
        let all =
            (0..accessor.count).flat_map(|n| accessor.floats::<4>(n).into_iter().take(components));
        let (all, what) = (Arc::<[f32]>::from_iter(all), if are_times { "time" } else { "value" });
        if let Some(place) = all.iter().position(|it| !it.is_finite()) {
            return Err(
                format!("{what} {} of its keys is {}", place / components, all[place]).into()
            );
        } else if let Some(key) = all.windows(2).position(|it| it[0] > it[1]).filter(|_| are_times)
        {
            let (first, second) = (all[key], all[key + 1]);
            return Err(format!(
                "its keys are out of order: key {key} is at {first} s, and the next at {second} s"
            )
            .into());
        }
        self.keys.insert(key, all.clone());
        Ok(all)
    }
}
