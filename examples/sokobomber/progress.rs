//! The fewest turns that each level has been won in, kept from one run to the next.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use twinframe::prelude::*;

use super::level::Level;

pub struct Progress {
    file: Option<PathBuf>,
    /// By a level's map, so that one which is moved or renamed keeps its score, and one which is changed does not.
    best: BTreeMap<String, u32>,
}

impl Progress {
    /// A damaged file must not lock the player out. It is put aside, and not lost.
    pub fn load(file: Option<PathBuf>) -> GameResult<Self> {
        let mut best = BTreeMap::new();
        if let Some(path) = file.as_ref().filter(|it| it.exists()) {
            match serde_json::from_str(&twinframe::read_text(path)?) {
                Ok(saved) => best = saved,
                Err(error) => {
                    let names =
                        (1..).map(|number| path.with_extension(format!("damaged-{number}")));
                    let aside = names.into_iter().find(|it| !it.exists()).unwrap_or_default();
                    std::fs::rename(path, &aside)?;
                    log::warn!("{}: {error}; it is now {}", path.display(), aside.display());
                }
            }
        }
        Ok(Self { file, best })
    }

    pub fn best(&self, level: &Level) -> Option<u32> {
        self.best.get(&level.map).copied()
    }

    /// A score that cannot be saved is no reason to end the game.
    pub fn record(&mut self, level: &Level, turns: u32) {
        if self.best(level).is_none_or(|best| turns < best) {
            self.best.insert(level.map.clone(), turns);
            self.save().unwrap_or_else(|error| log::warn!("your progress was not saved: {error}"));
        }
    }

    fn save(&mut self) -> GameResult {
        let Some(path) = &self.file else { return Ok(()) };
        // Another run may have saved since this one began.
        for (map, turns) in Self::load(Some(path.clone()))?.best {
            self.best.entry(map).and_modify(|it| *it = turns.min(*it)).or_insert(turns);
        }
        path.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
        let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
        file.write_all(serde_json::to_string_pretty(&self.best)?.as_bytes())?;
        Ok(file.commit()?)
    }
}
