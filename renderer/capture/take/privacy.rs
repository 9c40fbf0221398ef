//! Keeps out of a capture what the frame does not need, and a bug tracker should not get: where
//! files lie on this machine, and the letters of text that other frames drew.

use std::path::{Path, PathBuf};

use rspirv::binary::Assemble;
use rspirv::dr::Operand;
use rspirv::spirv::Op;

use crate::renderer::capture::format::{Contents, Edit};

impl Contents {
    pub(crate) fn shorten_paths(&mut self) {
        let folders = Folders::here();
        let edited =
            self.frames.iter_mut().flat_map(|it| &mut it.edits).filter_map(|it| match it {
                Edit::Mesh { new, .. } => Some(&mut new.label),
                Edit::Effect { new, .. } => Some(&mut new.label),
                _ => None,
            });
        let labels = (self.textures.iter_mut().map(|it| &mut it.label))
            .chain(self.buffers.iter_mut().map(|it| &mut it.label))
            .chain(self.meshes.iter_mut().map(|it| &mut it.label))
            .chain(self.effects.iter_mut().map(|it| &mut it.label))
            .chain(self.queues.iter_mut().map(|it| &mut it.label))
            .chain(edited);
        let names = (self.lines.iter_mut().map(|it| &mut it.0))
            .chain(self.shaders.iter_mut().map(|it| &mut it.name));
        labels.flatten().chain(names).for_each(|text| folders.shorten(text));
    }
}

/// The code without what `glslc -g` adds: the paths and the text of its source files.
pub(super) fn without_sources(words: &[u32]) -> Vec<u32> {
    let module = rspirv::dr::load_words(words).ok();
    let names_files = |it: &rspirv::dr::Module| {
        it.debug_string_source.iter().any(|it| it.class.opcode == Op::String)
    };
    let Some(mut module) = module.filter(names_files) else { return words.into() };
    module.debug_module_processed.clear();
    module.debug_string_source.retain(|it| it.class.opcode == Op::String);
    for string in &mut module.debug_string_source {
        string.operands = vec![Operand::LiteralString(String::new())];
    }
    module.assemble()
}

/// Those that a path may be given from, each with what then goes in front.
struct Folders(Vec<(PathBuf, &'static str)>);

impl Folders {
    fn here() -> Self {
        // From a folder above the home folder, a path would still hold the user's name.
        let home = std::env::home_dir().unwrap_or_default();
        let is_safe =
            |it: &PathBuf| it.parent().is_some() && (*it == home || !home.starts_with(it));
        let current = std::env::current_dir().ok().filter(is_safe).map(|it| (it, ""));
        Self(
            current
                .into_iter()
                .chain([(env!("CARGO_MANIFEST_DIR").into(), "twinframe/")])
                .collect(),
        )
    }

    /// An absolute path, at the text's start or at that of a word, runs to its end. It is made relative
    /// to one of the folders, or else cut to its last part.
    fn shorten(&self, text: &mut String) {
        let word_starts = text.match_indices([' ', '"', '\'', '(', '=']).map(|(at, _)| at + 1);
        let is_path = |&at: &usize| match text.as_bytes()[at..] {
            [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..] | [b'\\', b'\\', ..] => true,
            [b'/', next, ..] => next != b' ' && (at == 0 || text[at + 1..].contains('/')),
            _ => false,
        };
        let Some(start) = [0].into_iter().chain(word_starts).find(is_path) else { return };
        let path = &text[start..];
        let relative = self.0.iter().find_map(|(folder, prefix)| {
            let rest = Path::new(path).strip_prefix(folder).ok()?;
            Some(format!("{prefix}{}", rest.display()))
        });
        let mut short =
            relative.unwrap_or_else(|| path.rsplit(['/', '\\']).next().unwrap_or(path).into());
        // What is left may name a second file.
        self.shorten(&mut short);
        text.replace_range(start.., &short);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_absolute_path_is_left() {
        let folders =
            Folders(vec![("/home/me/game".into(), ""), ("/opt/lib".into(), "twinframe/")]);
        for (text, expected) in [
            ("/home/me/game/art/ship.png", "art/ship.png"),
            ("/opt/lib/app/overlay.rs", "twinframe/app/overlay.rs"),
            ("/home/me/My Pictures/ship.png", "ship.png"),
            ("/home/me/gamer/ship.png", "ship.png"),
            (r"C:\Users\me\ship.png", "ship.png"),
            (r"\\server\me\ship.png", "ship.png"),
            ("hull of /home/me/ship.obj", "hull of ship.obj"),
            ("/home/me/game/a.png and /home/me/b.png", "a.png and b.png"),
            ("art/ship.png", "art/ship.png"),
            ("health / armour, in m/s", "health / armour, in m/s"),
        ] {
            let mut text = String::from(text);
            folders.shorten(&mut text);
            assert_eq!(text, expected);
        }
    }
}
