//! The sixteen company colours of OpenTTD's sprites.

use std::str::FromStr;

use twinframe::{Color, Palette};

/// Each runs from dark to light.
#[rustfmt::skip]
const COMPANIES: [(&str, [u32; 8]); 16] = [
    ("dark-blue",  [0x081858, 0x0c2468, 0x14347c, 0x1c448c, 0x285ca4, 0x3878bc, 0x4898d8, 0x64ace0]),
    ("pale-green", [0x103418, 0x20482c, 0x386048, 0x4c7458, 0x60886c, 0x78a488, 0x98c0a8, 0xb8dcc8]),
    ("pink",       [0x701020, 0x882034, 0xa0384c, 0xbc546c, 0xcc687c, 0xdc8490, 0xec9ca4, 0xfcbcc0]),
    ("yellow",     [0x804408, 0x9c6010, 0xb87818, 0xd49c20, 0xe8b810, 0xfcd400, 0xfcf880, 0xfcfcc0]),
    ("red",        [0x5c0000, 0x800000, 0xa00000, 0xc40000, 0xe00000, 0xfc3434, 0xfc6458, 0xfc907c]),
    ("light-blue", [0x104060, 0x18506c, 0x286078, 0x347084, 0x508ca0, 0x74acc0, 0x9cccdc, 0xccf0fc]),
    ("green",      [0x205004, 0x306004, 0x40700c, 0x548414, 0x5c9c34, 0x6cb040, 0x7cc84c, 0x90e05c]),
    ("dark-green", [0x1c3418, 0x2c4420, 0x3c5830, 0x50683c, 0x687c4c, 0x80945c, 0x98b06c, 0xb4cc7c]),
    ("blue",       [0x0034a0, 0x0048b8, 0x0060d4, 0x1878dc, 0x3890e8, 0x58a8f0, 0x80c4fc, 0xbce0fc]),
    ("cream",      [0x744428, 0x885438, 0xa46040, 0xb87050, 0xcc8060, 0xd49470, 0xe0a880, 0xecbc94]),
    ("mauve",      [0x242844, 0x303454, 0x404064, 0x505074, 0x646488, 0x8484a4, 0xacacc0, 0xd4d4e0]),
    ("purple",     [0x281470, 0x402c90, 0x5840ac, 0x684cc4, 0x7858e0, 0x8c68fc, 0xa088fc, 0xbca8fc]),
    ("orange",     [0xb87818, 0xcc8808, 0xe49004, 0xfc9c00, 0xfcb030, 0xfcc464, 0xfcd898, 0xf4dcb0]),
    ("brown",      [0x482c04, 0x583c14, 0x68502c, 0x7c6848, 0x98845c, 0xb8a078, 0xd4bc94, 0xf4dcb0]),
    ("grey",       [0x404040, 0x505050, 0x646464, 0x747474, 0x848484, 0x949494, 0xa8a8a8, 0xb8b8b8]),
    ("white",      [0x848484, 0x949494, 0xa8a8a8, 0xb8b8b8, 0xc8c8c8, 0xd8d8d8, 0xe8e8e8, 0xfcfcfc]),
];

#[derive(Clone, Copy)]
pub struct Company([u32; 8]);

impl Company {
    /// The palette with this company's colours in the eight entries that are kept for them.
    pub fn paint(self, palette: &Palette) -> Palette {
        let mut painted = palette.clone();
        painted.replace(0xc6..=0xcd, self.0.map(Color::hex));
        painted
    }
}

impl FromStr for Company {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        let found = COMPANIES.iter().find(|(known, _)| *known == name);
        let unknown = || format!("give one of {}", COMPANIES.map(|(name, _)| name).join(", "));
        found.map(|&(_, colors)| Self(colors)).ok_or_else(unknown)
    }
}
