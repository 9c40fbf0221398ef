//! Tells texture files apart by their first bytes, whichever features are on.

use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Ktx1,
    Ktx2,
    Dds,
    Radiance,
    Exr,
}

/// Each one's name, extension and first bytes.
const KNOWN: [(Container, &str, &str, &[u8]); 5] = [
    (Container::Ktx1, "KTX", "ktx", b"\xabKTX 11\xbb\r\n\x1a\n"),
    (Container::Ktx2, "KTX2", "ktx2", b"\xabKTX 20\xbb\r\n\x1a\n"),
    (Container::Dds, "DDS", "dds", b"DDS "),
    // The name of the program that wrote it follows, which is mostly RADIANCE or RGBE.
    (Container::Radiance, "Radiance HDR", "hdr", b"#?"),
    (Container::Exr, "OpenEXR", "exr", b"v/1\x01"),
];

impl Container {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        KNOWN.iter().find(|it| bytes.starts_with(it.3)).map(|it| it.0)
    }

    /// What a file with no known signature was meant to be, so that its error speaks of that.
    pub fn of_damaged(name: &Path, bytes: &[u8]) -> Option<Self> {
        let extension = name.extension().filter(|_| image::guess_format(bytes).is_err())?;
        KNOWN.iter().find(|it| extension.eq_ignore_ascii_case(it.2)).map(|it| it.0)
    }

    pub fn name(self) -> &'static str {
        KNOWN[self as usize].1
    }
}
