//! `twinframe offsets`: lists, sets and restores the `x_offs` and `y_offs` of PNG files.

use std::path::{Path, PathBuf};

use crate::common::{has_extension, parse_pair, warn, wrong_usage};
use twinframe::{GameResult, SpriteData, printable};

type Offset = [i32; 2];

#[derive(clap::Args)]
pub struct Flags {
    /// PNG files, or with --from one file or folder
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write this offset, and keep the pixels and all other chunks
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = parse_offset)]
    set: Option<Offset>,
    /// Fill in missing offsets from this file or folder, as it was before an editor dropped them
    #[arg(long, value_name = "OLD", conflicts_with = "set")]
    from: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn parse_offset(text: &str) -> Result<Offset, &'static str> {
    parse_pair(text, &[',']).ok_or("give two whole numbers, such as -31,4")
}

/// Returns the list of files with their offsets as they now are.
pub fn run(flags: Flags) -> GameResult<String> {
    // Every file is read before any is written, so that one bad name changes nothing.
    let offsets = match (&flags.from, &flags.files[..]) {
        (Some(old), [new]) => restored(new, old)?,
        (Some(_), _) => {
            return Err(wrong_usage("--from takes one file or folder to copy the offsets to"));
        }
        (None, files) => {
            let offsets = files.iter().map(|file| {
                let own = SpriteData::read_offset(file)?;
                Ok((file.clone(), flags.set.or(own).unwrap_or_default()))
            });
            offsets.collect::<GameResult<_>>()?
        }
    };
    if flags.set.is_some() || flags.from.is_some() {
        for (done, (file, offset)) in offsets.iter().enumerate() {
            if flags.from.is_some() && SpriteData::read_offset(file)? == Some(*offset) {
                continue;
            }
            let written = SpriteData::write_offset(file, *offset);
            written.map_err(|error| {
                format!("{error}. It is unchanged; the {done} files before it are done")
            })?;
        }
    }

    if flags.json {
        let entry = |(file, [x, y]): &(PathBuf, Offset)| serde_json::json!({"file": file.to_string_lossy(), "x_offs": x, "y_offs": y});
        return Ok(format!(
            "{:#}\n",
            serde_json::json!({"files": Vec::from_iter(offsets.iter().map(entry))})
        ));
    }
    Ok(offsets
        .iter()
        .map(|(file, [x, y])| format!("{}: x_offs {x}, y_offs {y}\n", printable(file.display())))
        .collect())
}

/// Each file under `new` whose twin under `old` has an offset, with the offset that it is to have.
fn restored(new: &Path, old: &Path) -> GameResult<Vec<(PathBuf, Offset)>> {
    if !new.is_dir() {
        let old =
            if old.is_dir() { old.join(new.file_name().unwrap_or_default()) } else { old.into() };
        SpriteData::read_offset(new)?;
        let offset = SpriteData::read_offset(&old)?;
        let offset = offset.ok_or(format!("{}: it has no offsets to copy", old.display()))?;
        return Ok(vec![filled(new.into(), offset)?]);
    }
    if !old.is_dir() {
        return Err(
            format!("{}: it is not a folder, as {} is", old.display(), new.display()).into()
        );
    }
    let mut offsets = Vec::new();
    for entry in walkdir::WalkDir::new(new).sort_by_file_name() {
        let file = entry?.into_path();
        // macOS leaves `._NAME.png` beside a file on disks that are not its own.
        let is_hidden =
            file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_hidden || !file.is_file() || !has_extension(&file, &["png"]) {
            continue;
        }
        let twin = old.join(file.strip_prefix(new)?);
        if !twin.is_file() {
            warn(format!("{} is left as it is: there is no {}", file.display(), twin.display()));
        } else if let Some(offset) = SpriteData::read_offset(twin)? {
            offsets.push(filled(file, offset)?);
        }
    }
    if offsets.is_empty() {
        warn(format!("no PNG in {} has a twin with offsets", new.display()));
    }
    Ok(offsets)
}

/// A file keeps what it has of its own.
fn filled(file: PathBuf, old: Offset) -> GameResult<(PathBuf, Offset)> {
    let offset = SpriteData::read_offset_or(&file, old)?;
    if offset != old {
        let [x, y] = old;
        warn(format!(
            "{} keeps its own offsets; to replace them, use --set {x},{y}",
            file.display()
        ));
    }
    Ok((file, offset))
}
