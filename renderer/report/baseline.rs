//! Compares the sizeof report with one that was saved earlier.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::sizeof::{SCHEMA, SizeofReport};
use super::table::Table;
use crate::renderer::error::{Error, Result, printable};

/// How a [`SizeofReport`] differs from a saved one. Print it for a table, or serialise it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SizeComparison {
    /// Whether any size that both reports have is larger now.
    pub grew: bool,
    /// The platform of the saved report, if it is another. Sizes differ between platforms.
    other_target: Option<String>,
    /// Every size that differs, by name.
    changes: Vec<SizeChange>,
}

/// One size that differs from the saved report's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct SizeChange {
    /// A type such as `Mesh`, a field such as `Mesh.block`, a total such as `per_item.mesh`, or
    /// a part of one such as `budget.plan.fixed_bytes`.
    pub name: String,
    /// The saved size, unless this is new.
    pub before: Option<u64>,
    /// The size now, unless this has gone.
    pub after: Option<u64>,
}

/// Entries that earlier releases had under other names: then, and now.
const RENAMED: [(&str, &str); 17] = [
    ("DrawList.instances", "DrawList.records"),
    ("EffectBlock.geometry", "EffectBlock.format"),
    ("EffectBlock.purpose", "EffectBlock.kind"),
    ("EffectData.is_material", "EffectData.material"),
    ("EffectData.state", "EffectData.pipeline"),
    ("EffectData.textures", "EffectData.slots"),
    ("Light.place", "Light.position"),
    ("MeshBlock.geometry", "MeshBlock.format"),
    ("PipelineData.compare", "RenderState.compare"),
    ("PipelineData.depth_bias", "RenderState.depth_bias"),
    ("PipelineData.depth_write", "RenderState.depth_write"),
    ("PipelineData.two_sided", "RenderState.two_sided"),
    ("Snapshot.stamp", "Snapshot.changes"),
    ("Snapshot.twin", "Snapshot.index"),
    ("SpriteRecord.look", "SpriteRecord.material"),
    ("TextureBlock.filter", "TextureBlock.sampler"),
    ("TextureData.sampling", "TextureData.sampler"),
];

/// As much of a saved report as is compared.
#[derive(Deserialize)]
#[serde(expecting = "an object, as `--sizeof --json` prints")]
struct Saved {
    schema: u32,
    target: String,
    types: Vec<Part>,
    per_item: BTreeMap<String, u64>,
    budget: SavedBudget,
}

#[derive(Deserialize)]
struct Part {
    name: String,
    size: u64,
    #[serde(default)]
    fields: Vec<Part>,
}

#[derive(Deserialize)]
struct SavedBudget {
    fixed_bytes: u64,
    per_draw_bytes: Option<u64>,
    per_pair_bytes: Option<u64>,
    /// Only an item has one.
    name: Option<String>,
    #[serde(default)]
    items: Vec<SavedBudget>,
}

impl SavedBudget {
    fn sizes(&self) -> impl Iterator<Item = (String, u64)> {
        let prefix = self.name.as_ref().map_or("budget".into(), |name| format!("budget.{name}"));
        let all = [
            ("fixed_bytes", Some(self.fixed_bytes)),
            ("per_draw_bytes", self.per_draw_bytes),
            ("per_pair_bytes", self.per_pair_bytes),
        ];
        all.into_iter().filter_map(move |(name, size)| Some((format!("{prefix}.{name}"), size?)))
    }
}

impl Saved {
    fn parse(json: &str) -> Result<Self> {
        let invalid = |cause| Error::InvalidBaseline { cause };
        let saved: Self = serde_json::from_str(json).map_err(|error| invalid(error.to_string()))?;
        if saved.schema != SCHEMA {
            return Err(invalid(format!("its schema is {}, and not {SCHEMA}", saved.schema)));
        }
        Ok(saved)
    }

    /// Every size, by its name of today. A name that comes again is numbered, so that no entry hides another.
    fn sizes(self) -> BTreeMap<String, u64> {
        let mut all = Vec::new();
        for Part { name, size, fields } in self.types {
            all.extend(fields.iter().map(|field| (format!("{name}.{}", field.name), field.size)));
            all.push((name, size));
        }
        all.extend(self.per_item.iter().map(|(item, &size)| (format!("per_item.{item}"), size)));
        all.extend(self.budget.items.iter().chain([&self.budget]).flat_map(SavedBudget::sizes));

        let mut counts = BTreeMap::<String, usize>::new();
        let numbered = all.into_iter().map(|(name, size)| {
            let name = RENAMED.iter().find(|it| it.0 == name).map_or(name, |it| it.1.into());
            match *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => (name, size),
                count => (format!("{name} ({count})"), size),
            }
        });
        numbered.collect()
    }
}

impl SizeofReport {
    /// Compares this report with an earlier one, serialised as JSON.
    pub fn compare(&self, baseline_json: &str) -> Result<SizeComparison> {
        let saved = Saved::parse(baseline_json)?;
        let other_target = (saved.target != self.target).then(|| saved.target.clone());
        let own = serde_json::to_string(self).expect("it holds only numbers, text and lists");
        let (before, after) = (saved.sizes(), Saved::parse(&own)?.sizes());

        let names = BTreeSet::from_iter(before.keys().chain(after.keys()));
        let changes = names.into_iter().map(|name| SizeChange {
            name: name.clone(),
            before: before.get(name).copied(),
            after: after.get(name).copied(),
        });
        let changes = Vec::from_iter(changes.filter(|change| change.before != change.after));
        Ok(SizeComparison { grew: changes.iter().any(SizeChange::grew), other_target, changes })
    }
}

impl SizeChange {
    /// Whether both reports have it, and it is larger now.
    fn grew(&self) -> bool {
        self.before.is_some() && self.after > self.before
    }
}

impl fmt::Display for SizeComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(target) = &self.other_target {
            writeln!(f, "The baseline is for another platform, {}.", printable(target))?;
        }
        if self.changes.is_empty() {
            return write!(f, "Nothing changed.");
        }
        let mut table = Table::new(["Changed", "Before", "After", ""]);
        let bytes = |size: Option<u64>| size.map_or("-".into(), |size| size.to_string());
        for change in &self.changes {
            let verdict = match (change.before, change.after) {
                (None, _) => "new",
                (_, None) => "gone",
                _ if change.grew() => "grew",
                _ => "shrank",
            };
            table.row([&change.name, &bytes(change.before), &bytes(change.after), &verdict]);
        }
        write!(f, "{}", table.to_string().trim_end())
    }
}
