//! A run of units, used or free, in a doubly linked list.

/// In place of a block's number.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub start: u32,
    pub length: u32,
    /// Its neighbours in the buffer.
    pub before: u32,
    pub after: u32,
    /// If it is a hole, its neighbours among the holes of its length.
    pub alike: [u32; 2],
    pub is_free: bool,
}
