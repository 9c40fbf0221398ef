//! An atlas in main memory: pictures, and named frames in them.

use super::{Region, Size, SpriteData};

pub(crate) struct AtlasData {
    pub pages: Vec<SpriteData>,
    pub frames: Vec<FrameData>,
    /// Each animation's name, and its frames in the order that they play.
    pub tags: Vec<(String, Vec<usize>)>,
}

pub(crate) struct FrameData {
    pub name: String,
    pub page: usize,
    /// As it lies in the page.
    pub region: Region,
    /// Whether it lies there turned a quarter clockwise.
    pub is_turned: bool,
    /// Its size before its empty edges were trimmed, and where what is left belongs within that.
    pub size: Size,
    pub trim: [i32; 2],
    pub seconds: Option<f32>,
}
