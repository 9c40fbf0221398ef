//! Golden images: pictures that are kept with a test, and that its own must match.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::Tolerance;
use crate::renderer::assets::{file, png};
use crate::renderer::data::Image;
use crate::renderer::error::{Error, Result};

const ACCEPT: &str = "TWINFRAME_ACCEPT";

/// The new pictures of this run, which a test that passes with the same golden image must leave.
static FAILED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

impl Image {
    /// Fails the test unless this matches the PNG file at `golden`, within [`Tolerance::Drivers`].
    ///
    /// A failure writes `NAME.new.png` and `NAME.diff.png` beside it, and a pass removes them. With
    /// `TWINFRAME_ACCEPT=1` in the environment, a picture that does not match becomes the golden image instead.
    ///
    /// # Panics
    ///
    /// If it does not match, or the file is not there.
    #[track_caller]
    pub fn assert_matches(&self, golden: impl AsRef<Path>) {
        self.assert_matches_within(golden, Tolerance::Drivers);
    }

    /// The same with another tolerance.
    #[track_caller]
    pub fn assert_matches_within(&self, golden: impl AsRef<Path>, tolerance: Tolerance) {
        let accepts = std::env::var_os(ACCEPT).is_some_and(|it| it == "1");
        if let Err(failure) = self.check(golden.as_ref(), tolerance, accepts) {
            panic!("{failure}");
        }
    }

    fn check(&self, golden: &Path, tolerance: Tolerance, accepts: bool) -> Result<()> {
        let [new, diff] = ["new", "diff"].map(|kind| beside(golden, kind));
        let mut failed = FAILED.lock();
        if accepts || !failed.contains(&new) {
            [&new, &diff].into_iter().for_each(|stale| _ = std::fs::remove_file(stale));
        }
        let (cause, difference) = match Self::load(golden).map(|it| it.compare(self, tolerance)) {
            Ok(None) => return Ok(()),
            Ok(Some(difference)) => (difference.to_string(), Some(difference.picture)),
            Err(_) if !golden.exists() => ("there is no such golden image".into(), None),
            Err(Error::File { cause, .. }) => (cause, None),
            Err(other) => return Err(other),
        };
        if accepts {
            return self.save_with_folders(golden);
        }
        self.save_with_folders(&new)?;
        failed.push(new.clone());
        let mut message = format!("{cause}. The new picture is {}", new.display());
        if let Some(picture) = difference {
            picture.save_png(&diff)?;
            message += &format!(", and {} shows where they differ", diff.display());
        }
        Err(Error::file(golden, format!("{message}. To accept it, run the test with {ACCEPT}=1")))
    }

    fn save_with_folders(&self, path: &Path) -> Result<()> {
        file::write_with_folders(
            path,
            &png::encode(self).map_err(|error| Error::file(path, error))?,
        )
    }
}

/// `title.new.png` for `title.png`, and `level.1.new.png` for `level.1`.
fn beside(golden: &Path, kind: &str) -> PathBuf {
    let is_png = golden.extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));
    let mut name = if is_png { golden.with_extension("") } else { golden.into() }.into_os_string();
    name.push(format!(".{kind}.png"));
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_its_pictures_until_they_are_accepted() {
        let folder = tempfile::tempdir().unwrap();
        let [golden, new, diff] = ["a.png", "a.new.png", "a.diff.png"]
            .map(|name| folder.path().join("golden").join(name));
        let [black, grey, white] =
            [0, 4, 255].map(|it| Image::new([1, 1], [it, it, it, 255]).unwrap());
        let check = |picture: &Image, accepts| {
            picture.check(&golden, Tolerance::Drivers, accepts).map_err(|it| it.to_string())
        };
        let read = |path| Image::load(path).ok();

        assert!(check(&black, false).unwrap_err().contains("no such golden image"));
        assert_eq!([&golden, &new, &diff].map(read), [None, Some(black.clone()), None]);
        check(&black, true).unwrap();
        // One that matches is left alone, so that accepting changes only the files that failed.
        check(&grey, true).unwrap();
        assert_eq!([&golden, &new].map(read), [Some(black.clone()), None]);

        let failure = check(&white, false).unwrap_err();
        for part in ["1 pixel differs", "a.new.png", "a.diff.png", "TWINFRAME_ACCEPT=1"] {
            assert!(failure.contains(part), "{failure}");
        }
        check(&black, false).unwrap();
        assert_eq!([&golden, &new].map(read), [Some(black), Some(white.clone())]);
        assert_eq!(read(&diff).unwrap().bytes(), [255, 0, 0, 255]);
        check(&white, true).unwrap();
        assert_eq!([&golden, &new, &diff].map(read), [Some(white), None, None]);
    }
}
