//! Holds the source and the manual to what they say of each other.

use std::path::{Path, PathBuf};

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
        assert!(
            names_after(&path, "crate::").iter().all(|it| it == "renderer"),
            "{}",
            path.display()
        );
    }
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
    for page in
        files("docs", "md").into_iter().chain(["README.md", "CHANGELOG.md"].map(PathBuf::from))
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
