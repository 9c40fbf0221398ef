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
    /// Whether any size that both reports have is larger now, by more than what the saved one did not count.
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
    /// How much of that was there before too, and was not counted.
    pub now_counted: u64,
}

/// Entries that earlier releases had under other names: then, and now.
const RENAMED: [(&str, &str); 18] = [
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
    ("PipelineData.two_sided", "RenderState.cull"),
    ("Snapshot.frozen", "Snapshot.scenes"),
    ("Snapshot.stamp", "Snapshot.changes"),
    ("Snapshot.twin", "Snapshot.index"),
    ("SpriteRecord.look", "SpriteRecord.material"),
    ("TextureBlock.filter", "TextureBlock.sampler"),
    ("TextureData.sampling", "TextureData.sampler"),
];

const BUDGET_KEYS: [&str; 3] = ["fixed_bytes", "per_draw_bytes", "per_pair_bytes"];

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
        let all = [Some(self.fixed_bytes), self.per_draw_bytes, self.per_pair_bytes];
        BUDGET_KEYS
            .into_iter()
            .zip(all)
            .filter_map(move |(name, size)| Some((format!("{prefix}.{name}"), size?)))
    }
}

impl Saved {
    fn parse(json: &str) -> Result<Self> {
        let invalid = |cause| Error::InvalidBaseline { cause };
        let saved: Self = serde_json::from_str(json).map_err(|error| invalid(error.to_string()))?;
        if saved.schema != SCHEMA {
            return Err(invalid(format!("its schema is {}, and not {SCHEMA}", saved.schema)));
        }
        let lacks = [
            ("types", saved.types.is_empty()),
            ("per_item", saved.per_item.is_empty()),
            ("budget.items", saved.budget.items.is_empty()),
        ];
        match lacks.into_iter().find(|it| it.1) {
            Some((key, _)) => Err(invalid(format!("its `{key}` is empty"))),
            None => Ok(saved),
        }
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
        if !saved.types.iter().any(|it| self.types.iter().any(|own| own.name == it.name)) {
            return Err(Error::InvalidBaseline {
                cause: "it has none of the renderer's types".into(),
            });
        }
        let other_target = (saved.target != self.target).then(|| saved.target.clone());
        let own = serde_json::to_string(self).expect("it holds only numbers, text and lists");
        let (before, after) = (saved.sizes(), Saved::parse(&own)?.sizes());

        let mut now_counted = BTreeMap::<String, u64>::new();
        for item in self.budget.items.iter().filter(|it| it.was_uncounted) {
            for (key, bytes) in BUDGET_KEYS.into_iter().zip(item.bytes()) {
                let row = format!("budget.{}.{key}", item.name);
                if !before.contains_key(&row) {
                    for name in [row, format!("budget.{key}")] {
                        *now_counted.entry(name).or_default() += bytes as u64;
                    }
                }
            }
        }

        let names = BTreeSet::from_iter(before.keys().chain(after.keys()));
        let changes = names.into_iter().map(|name| SizeChange {
            name: name.clone(),
            before: before.get(name).copied(),
            after: after.get(name).copied(),
            now_counted: now_counted.get(name).copied().unwrap_or(0),
        });
        let changes = Vec::from_iter(changes.filter(|change| change.before != change.after));
        Ok(SizeComparison { grew: changes.iter().any(SizeChange::grew), other_target, changes })
    }
}

impl SizeChange {
    fn grew(&self) -> bool {
        self.before.zip(self.after).is_some_and(|(before, after)| after - self.now_counted > before)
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
                (_, None) => "gone",
                _ if change.grew() => "grew",
                (before, after) if before > after => "shrank",
                _ if change.now_counted > 0 => "now counted",
                (_, Some(0)) => continue,
                _ => "new",
            };
            table.row([&change.name, &bytes(change.before), &bytes(change.after), &verdict]);
        }
        write!(f, "{}", table.to_string().trim_end())
    }
}
