//! The sizeof report as text: the answers first, then their sums, and then the other types.

use std::fmt::{self, Formatter};

use super::budget::{formula, total};
use super::sizeof::SizeofReport;
use super::table::Table;
use crate::renderer::util::TypeLayout;

impl fmt::Display for SizeofReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_summary(f)?;
        self.write_items(f)?;
        self.write_budget(f)?;
        self.write_types(f)
    }
}

impl SizeofReport {
    fn write_summary(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { target, pointer_width, rustc, per_item, budget, .. } = self;
        writeln!(f, "Sizes in bytes for {target} ({pointer_width}-bit), {rustc}")?;
        writeln!(f, "Features: [{}]\n", self.features.join(", "))?;

        let mut items = Table::new(["One more", "Main memory"]);
        items.row([&"mesh, besides its vertices and indices", &per_item.mesh]);
        items.row([&"effect, besides its constants and pipeline", &per_item.effect]);
        items.row([&"draw, in a snapshot", &per_item.draw]);
        items.row([&"sprite, in a snapshot", &per_item.sprite]);
        items.row([&"object, in a scene", &per_item.object]);
        writeln!(f, "{items}")?;

        writeln!(f, "Frames of N draws of P (mesh, effect) pairs take")?;
        for (memory, name) in [("cpu", "main memory"), ("gpu", "GPU memory")] {
            let sum = formula(total(budget.items.iter().filter(|it| it.memory == memory)));
            writeln!(f, "  {name:<11}  {sum}")?;
        }
        writeln!(f, "  {:<11}  {}", "in all", budget.formula)?;
        writeln!(f, "besides meshes, effects, textures and the target's images.")?;
        writeln!(
            f,
            "The driver's own memory cannot be counted. --stats shows the whole process's.\n"
        )
    }

    fn write_items(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for ((item, parts), (_, sum)) in
            self.per_item_parts.all().into_iter().zip(self.per_item.all())
        {
            let mut table = Table::new([&format!("One {item}"), "Offset", "Field", "Bytes"]);
            for part in parts {
                table.row([&part.name, &"", &"", &part.bytes]);
                let layout = self.types.iter().find(|it| it.name == part.name);
                for field in layout.into_iter().flat_map(TypeLayout::with_padding) {
                    table.row([&format!("  {}", field.name), &field.offset, &field.size, &""]);
                }
            }
            let terms = Vec::from_iter(parts.iter().map(|it| it.bytes.to_string()));
            writeln!(f, "{table}{item} = {} = {sum}\n", terms.join(" + "))?;
        }
        Ok(())
    }

    fn write_budget(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut table =
            Table::new(["Budget for frames", "In", "Count", "Fixed", "Per draw", "Per pair"]);
        for item in &self.budget.items {
            let [fixed, draw, pair] = item.bytes();
            table.row([&item.name, &item.memory, &item.count, &fixed, &draw, &pair]);
        }
        let [fixed, draw, pair] = total(&self.budget.items);
        writeln!(f, "{}", table.row([&"total", &"", &"", &fixed, &draw, &pair]))
    }

    fn write_types(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["Type and fields", "Offset", "Size", "Align", "Padding"]);
        for layout in &self.types {
            table.row([&layout.name, &"", &layout.size, &layout.align, &layout.padding]);
            for field in layout.with_padding() {
                table.row([&format!("  {}", field.name), &field.offset, &field.size, &"", &""]);
            }
        }
        write!(f, "{}", table.to_string().trim_end())
    }
}
