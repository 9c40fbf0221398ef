//! Prints the public API, an item to a line, from rustdoc's JSON. See `scripts/api`.

use std::collections::{BTreeMap, BTreeSet};

/// Of the traits that the compiler gives, only `Send` and `Sync` are promised.
const UNPROMISED: [&str; 4] =
    ["Freeze for ", "Unpin for ", "UnwindSafe for ", "StructuralPartialEq for "];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("name the file of rustdoc's JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let items = Vec::from_iter(api.items().map(|item| (item, item.to_string())));

    // A trait's methods go without saying.
    let is_of_trait = |text: &str| text.starts_with("impl") && text.contains(" for ");
    let of_traits =
        Vec::from_iter(items.iter().filter(|it| is_of_trait(&it.1)).map(|it| it.0.id()));

    let mut by_subject = BTreeMap::<String, BTreeSet<String>>::new();
    for (item, text) in &items {
        if item.parent_id().is_some_and(|parent| of_traits.contains(&parent))
            || UNPROMISED.iter().any(|it| text.contains(it))
        {
            continue;
        }
        let path = text.split_once("twinframe::").map_or("", |(_, path)| path);
        if let Some(name) = path.strip_prefix("prelude::").map(first_word) {
            by_subject
                .entry("prelude".into())
                .or_default()
                .insert(format!("pub use prelude::{name}"));
        }
        let subject = first_word(path.trim_start_matches("prelude::"));
        by_subject.entry(subject.into()).or_default().insert(shorten(text));
    }
    let groups = by_subject.into_values().map(|lines| Vec::from_iter(lines).join("\n"));
    println!("{}", Vec::from_iter(groups).join("\n\n"));
    Ok(())
}

fn is_of_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn first_word(text: &str) -> &str {
    text.split(|it| !is_of_word(it)).next().unwrap_or("")
}

/// Leaves out the modules within other crates, which differ between machines and versions.
fn shorten(text: &str) -> String {
    let shorten = |piece: &str| match piece.split_once("::") {
        Some(("twinframe", rest)) => rest.trim_start_matches("prelude::").into(),
        Some(("core" | "alloc" | "std", rest)) => rest.rsplit("::").next().unwrap_or("").into(),
        Some((name, rest)) => format!("{name}::{}", rest.rsplit("::").next().unwrap_or("")),
        None => piece.into(),
    };
    text.split_inclusive(|it| !is_of_word(it) && it != ':').map(shorten).collect()
}
