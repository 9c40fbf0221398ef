//! The contents that the GPU has room for and has yet to be given. A frame takes what it draws with, and the
//! rest goes in order, a budget's worth in each frame. Like the sources, this outlives a lost device.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::{Change, ResourceId, Resources};
use crate::renderer::util::{Collection, Footprint};

pub(crate) struct UploadQueue {
    all: FxHashMap<ResourceId, Uploads>,
    /// By their tickets.
    order: BTreeMap<u64, ResourceId>,
    tickets: u64,
    /// Of all contents, and of all writes.
    bytes: [usize; 2],
    resources: Resources,
}

/// Those of one resource, in order.
pub(crate) struct Uploads {
    ticket: u64,
    /// The bytes of its source, unless the GPU has those.
    pub contents: Option<usize>,
    pub writes: VecDeque<Change>,
    /// How much of the first of those has been done.
    pub done: usize,
    pub write_bytes: usize,
}

impl UploadQueue {
    pub fn new(resources: &Resources) -> Self {
        let (all, order, tickets, bytes) = Default::default();
        Self { all, order, tickets, bytes, resources: resources.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn get(&self, id: ResourceId) -> Option<&Uploads> {
        self.all.get(&id)
    }

    /// The oldest that came after this ticket, with its own.
    pub fn after(&self, ticket: u64) -> Option<(u64, ResourceId)> {
        self.order.range(ticket + 1..).next().map(|(&ticket, &id)| (ticket, id))
    }

    /// All of its source must go again, before any of its writes.
    pub fn set_contents(&mut self, id: ResourceId, bytes: usize) {
        self.edit(id, |it| (it.contents, it.done) = (Some(bytes), 0));
        self.send_to_back(id);
    }

    pub fn add_write(&mut self, id: ResourceId, write: Change) {
        self.edit(id, |it| {
            it.write_bytes += write.bytes();
            it.writes.push_back(write);
        });
    }

    /// Takes note that so many more bytes of a resource's first upload have gone.
    pub fn advance(&mut self, id: ResourceId, bytes: usize, is_finished: bool) {
        let was_write = self.get(id).is_some_and(|it| it.contents.is_none());
        self.edit(id, |it| {
            it.done = if is_finished { 0 } else { it.done + bytes };
            if is_finished && it.contents.take().is_none() {
                it.write_bytes -= it.writes.pop_front().as_ref().map_or(0, Change::bytes);
            }
        });
        if is_finished && was_write {
            self.send_to_back(id);
        }
    }

    /// Or else one that keeps changing would keep the head of the queue.
    fn send_to_back(&mut self, id: ResourceId) {
        if let Some(uploads) = self.all.get_mut(&id).filter(|it| it.ticket != self.tickets) {
            self.tickets += 1;
            self.order.remove(&std::mem::replace(&mut uploads.ticket, self.tickets));
            self.order.insert(self.tickets, id);
        }
    }

    pub fn cancel(&mut self, id: ResourceId) {
        if self.all.contains_key(&id) {
            self.edit(id, |it| {
                (it.contents, it.writes, it.done, it.write_bytes) = Default::default()
            });
        }
    }

    /// Keeps the totals, and what other threads are told, in step.
    fn edit(&mut self, id: ResourceId, edit: impl FnOnce(&mut Uploads)) {
        let uploads = self.all.entry(id).or_insert_with(|| {
            self.tickets += 1;
            self.order.insert(self.tickets, id);
            let (contents, writes, done, write_bytes) = Default::default();
            Uploads { ticket: self.tickets, contents, writes, done, write_bytes }
        });
        let bytes = |it: &Uploads| [it.contents.unwrap_or(0), it.write_bytes];
        let before = bytes(uploads);
        edit(uploads);
        let after = bytes(uploads);
        self.bytes = [0, 1].map(|n| self.bytes[n].wrapping_add(after[n]).wrapping_sub(before[n]));
        let is_pending = uploads.contents.is_some() || !uploads.writes.is_empty();
        let remaining = is_pending.then(|| (after[0] + after[1]).saturating_sub(uploads.done));
        if !is_pending {
            self.order.remove(&uploads.ticket);
            self.all.remove(&id);
            self.all.shrink_to(4 * self.all.len());
        }
        self.resources.set_remaining(id, remaining);
        self.resources.set_queued_bytes(self.bytes());
    }

    /// An upload counts in full until it is over.
    pub fn bytes(&self) -> usize {
        self.bytes[0].saturating_add(self.bytes[1])
    }

    /// Contents are counted with the sources.
    pub fn footprint(&self) -> Footprint {
        // A tree that is filled in order has its nodes half full.
        let order = 2 * self.order.len() * size_of::<(u64, ResourceId)>();
        self.all.footprint() + Footprint::exactly(order + self.bytes[1])
    }
}
