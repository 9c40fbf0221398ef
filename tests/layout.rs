//! Holds the source and the manual to what they say of each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

// A kit stands on the public API alone, so it compiles in another crate.
#[path = "../renderer/three_d/mod.rs"]
#[expect(dead_code, unused_imports, reason = "it is only compiled")]
mod three_d;
#[path = "../renderer/two_d/mod.rs"]
#[expect(dead_code, unused_imports, reason = "it is only compiled")]
mod two_d;
use twinframe::*;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n")
}

/// The files of a folder that end in `extension`, from the project's root.
fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(root().join(folder)).into_iter();
    let all = all.map(|entry| entry.unwrap().path().strip_prefix(root()).unwrap().to_owned());
    let found =
        Vec::from_iter(all.filter(|path| path.extension().is_some_and(|it| it == extension)));
    assert!(!found.is_empty());
    found
}

/// The first name of each path that follows `prefix` in a source file, apart from its comments and tests.
fn names_after(path: &Path, prefix: &str) -> Vec<String> {
    let source = if path.ends_with("tests.rs") { String::new() } else { read(path) };
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    let code = lines.filter_map(|line| line.split("//").next());
    let paths = code.flat_map(|line| line.split(prefix).skip(1));
    paths
        .map(|it| it.chars().take_while(|&it| it.is_alphanumeric() || it == '_').collect())
        .collect()
}

#[test]
fn each_part_of_the_renderer_imports_only_from_those_above_it() {
    let declared = names_after(Path::new("renderer/mod.rs"), "mod ");
    let rank = |name: &str| declared.iter().position(|it| it == name);
    for path in files("renderer", "rs") {
        let part = path.iter().nth(1).unwrap().to_str().unwrap();
        let Some(own) = rank(part.trim_end_matches(".rs")) else { continue };
        let mut used = names_after(&path, "crate::renderer::");
        if part.ends_with(".rs") || path.ends_with(Path::new(part).join("mod.rs")) {
            used.extend(names_after(&path, "super::"));
        }
        for name in used {
            assert!(rank(&name).is_some_and(|it| it <= own), "{} uses {name}", path.display());
        }
        // The public macro `layout_of` can name only what is public.
        let is_allowed = |it: &String| ["renderer", "layout_of", "TypeLayout"].contains(&&**it);
        assert!(
            ["two_d", "three_d"].contains(&part)
                || names_after(&path, "crate::").iter().all(is_allowed),
            "{}",
            path.display()
        );
    }
}

/// The words of a source file's statements that start so, apart from its comments and tests.
fn statements(source: &str, starts: &[&str]) -> Vec<Vec<String>> {
    let code = source.split("\nmod tests {").next().unwrap();
    let words = |text: &str| {
        text.split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect()
    };
    let found = starts.iter().flat_map(|start| code.split(start).skip(1));
    found.map(|rest| words(rest.split(';').next().unwrap())).collect()
}

#[test]
fn no_file_imports_one_that_imports_it_however_indirectly() {
    let paths = ["app", "platform", "renderer"].into_iter().flat_map(|it| files(it, "rs"));
    let paths = Vec::from_iter(paths.filter(|it| !it.ends_with("tests.rs")));
    let mut homes = BTreeMap::<String, Vec<&PathBuf>>::new();
    for path in &paths {
        let items = statements(&read(path), &["\npub ", "\npub(crate) ", "\npub(super) "]);
        let items = items.into_iter().filter(|words| words[0] != "use" && words[0] != "mod");
        let names = items.filter_map(|words| words.into_iter().skip(1).find(|it| it != "fn"));
        let module = path.file_stem().unwrap().to_str().unwrap();
        names.chain([module.into()]).for_each(|name| homes.entry(name).or_default().push(path));
    }

    // Of the files that define a name, an import means the nearest in a folder that it names.
    let mut imports = BTreeMap::<&PathBuf, BTreeSet<&PathBuf>>::new();
    for path in &paths {
        for words in statements(&read(path), &["\nuse super::", "\nuse self::", "\nuse crate::"]) {
            let is_named = |home: &PathBuf| {
                let mut folders = home.parent().unwrap().iter().skip(1);
                folders.all(|folder| {
                    path.iter().any(|it| it == folder) || words.iter().any(|it| folder == &**it)
                })
            };
            let nearness = |home: &PathBuf| {
                let named =
                    home.iter().filter(|part| words.iter().any(|it| *part == &**it)).count();
                (named, home.iter().zip(path).take_while(|(a, b)| a == b).count())
            };
            let home = |name| {
                homes
                    .get(name)?
                    .iter()
                    .copied()
                    .filter(|it| *it != path && is_named(it))
                    .max_by_key(|it| nearness(it))
            };
            // In `renderer::resources` both are folders, and neither is a file or an item of that name.
            let mut folder = root().to_owned();
            let names = words.iter().skip_while(|word| {
                folder.push(word);
                folder.is_dir()
            });
            imports.entry(path).or_default().extend(names.filter_map(home));
        }
    }
    // A folder's own file imports all of its modules, so none of those may need what it defines.
    for parent in paths.iter().filter(|it| it.ends_with("mod.rs") || it.ends_with("main.rs")) {
        let children = paths.iter().filter(|it| *it != parent && it.parent() == parent.parent());
        imports.entry(parent).or_default().extend(children);
    }
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 1000);

    // Files that import nothing are taken away until none is left, or only cycles are.
    while let Some(&leaf) =
        imports.iter().find(|it| it.1.iter().all(|it| !imports.contains_key(it))).map(|it| it.0)
    {
        imports.remove(leaf);
    }
    // And then those that nothing imports.
    while let Some(&root) = imports.keys().find(|it| imports.values().all(|all| !all.contains(*it)))
    {
        imports.remove(root);
    }
    let left = BTreeSet::from_iter(imports.keys().copied());
    imports.values_mut().for_each(|all| all.retain(|it| left.contains(it)));
    assert!(imports.is_empty(), "a cycle is among {imports:#?}");
}

#[test]
fn no_folder_has_more_than_a_reader_can_take_in() {
    let mut counts = BTreeMap::<_, usize>::new();
    for path in ["app", "platform", "renderer"].into_iter().flat_map(|it| files(it, "rs")) {
        *counts.entry(path.parent().unwrap().to_owned()).or_default() += 1;
    }
    assert!(counts.values().all(|&count| count <= 22), "{counts:#?}");
}

#[test]
fn ash_and_winit_each_stay_in_their_folder_and_the_platform_knows_no_renderer() {
    for path in ["app", "platform", "renderer"].into_iter().flat_map(|it| files(it, "rs")) {
        let uses = |name| !names_after(&path, name).is_empty();
        assert!(path.starts_with("renderer/vulkan") || !uses(" ash::"), "{}", path.display());
        assert!(path.starts_with("platform") || !uses("winit::"), "{}", path.display());
        assert!(!path.starts_with("platform") || !uses("crate::"), "{}", path.display());
    }
}

#[test]
fn no_type_of_a_private_dependency_is_in_the_public_api() {
    let listing = read("docs/api.txt");
    assert!(listing.contains("pub fn Frame::draw("));
    for name in ["ash::", "gpu_allocator::", "winit::", "clap"] {
        assert!(
            !listing.contains(&format!(" {name}")) && !listing.contains(&format!("<{name}")),
            "{name}"
        );
    }
}

#[test]
fn whatever_is_public_is_named_in_the_manual_or_an_example() {
    let shown = [files("docs", "md"), files("examples", "rs"), vec!["README.md".into()]].concat();
    // Only code counts, since many a name is also a word of prose.
    let code = |path: &PathBuf| match (read(path), path.starts_with("examples")) {
        (text, true) => {
            Vec::from_iter(text.lines().filter_map(|it| it.split("//").next())).join(" ")
        }
        (text, false) => Vec::from_iter(text.split('`').skip(1).step_by(2)).join(" "),
    };
    let shown = Vec::from_iter(shown.iter().map(code)).join(" ");
    let shown = BTreeSet::from_iter(shown.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let listing = read("docs/api.txt");
    // An enum's variants and a struct's fields are left to the reference.
    let paths = [" fn ", " struct ", " enum ", " trait ", " type ", "pub const "]
        .map(|kind| listing.split(kind).skip(1));
    let paths = paths.into_iter().flatten().filter_map(|it| it.split(['(', ' ', '\n']).next());
    let names =
        paths.filter_map(|it| it.trim_end_matches(':').rsplit("::").next()?.split('<').next());
    let missing = BTreeSet::from_iter(names.filter(|it| !shown.contains(it)));
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn the_committed_spirv_is_of_todays_shaders() {
    let sources = ["vert", "frag", "comp", "glsl"].into_iter().flat_map(|it| files("shaders", it));
    let line = |path: PathBuf| {
        format!(
            "{:08x} {}",
            crc32fast::hash(read(&path).as_bytes()),
            path.file_name().unwrap().display()
        )
    };
    let committed =
        BTreeSet::from_iter(read("shaders/spirv/checksums.txt").lines().map(String::from));
    assert_eq!(BTreeSet::from_iter(sources.map(line)), committed, "run scripts/shaders");
}

#[test]
fn the_readme_quotes_mygame_as_it_is() {
    let readme = read("README.md");
    let (_, rest) = readme.split_once("```rust,ignore\n").unwrap();
    assert!(read("app/mygame/main.rs").contains(rest.split_once("```").unwrap().0));
}

#[test]
fn each_link_of_the_manual_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&it| it.is_alphanumeric() || it == '-').collect()
    };
    for page in files("docs", "md")
        .into_iter()
        .chain(["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(PathBuf::from))
    {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_it = |line: &str| line.starts_with('#') && anchor(line) == heading;
            let is_there = root().join(&file).exists()
                && (heading.is_empty() || read(&file).lines().any(is_it));
            assert!(is_there, "{}: {link}", page.display());
        }
    }
}
