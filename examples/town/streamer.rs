//! Keeps the blocks around the camera in the scene.
//!
//! ```text
//! missing --request--> generating --answer--> uploading --is_ready--> in the scene --out of range--> dropped
//!                      (loader thread)        (render thread)
//! ```

use std::collections::VecDeque;
use std::thread;

use crossbeam_channel::{Receiver, Sender, unbounded};
use rustc_hash::FxHashSet;
use twinframe::glam::{IVec2, Vec2};
use twinframe::prelude::*;

use super::assets::Assets;
use super::block::{Block, Blueprint};
use super::ground::PITCH;

/// The most that a frame inserts, and the most that it removes. A block has some 280 objects.
const BLOCKS_PER_FRAME: usize = 4;
/// The most that are generating or uploading. With so few, they are still the nearest when they arrive, and the loader
/// is never far enough ahead for `Error::Backlog`.
const MAX_UNDER_WAY: usize = 16;
/// So many of the nearest are loaded even when video memory is short.
const LEAST_BLOCKS: usize = 16;

pub struct Streamer {
    resources: Resources,
    scene: Scene,
    /// The square that is in range: its side, its first block, and its blocks from there, nearest the middle first.
    side: i32,
    corner: IVec2,
    offsets: Vec<IVec2>,
    /// The loader answers each request in turn, and ends when this closes.
    requests: Sender<IVec2>,
    answers: Receiver<twinframe::Result<Blueprint>>,
    /// Every block at one of the three stages below.
    requested: FxHashSet<IVec2>,
    generating: usize,
    uploading: VecDeque<Blueprint>,
    blocks: Vec<Block>,
}

impl Streamer {
    pub fn new(resources: &Resources, scene: &Scene, assets: &Assets, side: i32) -> Self {
        let ((requests, inbox), (outbox, answers)) = (unbounded(), unbounded());
        let (loaders, assets) = (resources.clone(), assets.clone());
        thread::spawn(move || {
            for coordinates in inbox {
                outbox.send(Blueprint::generate(&loaders, &assets, coordinates)).ok();
            }
        });
        let mut offsets = Vec::from_iter((0..side * side).map(|n| IVec2::new(n % side, n / side)));
        offsets.sort_by_key(|offset| (2 * offset + 1 - side).length_squared());
        Self {
            resources: resources.clone(),
            scene: scene.clone(),
            side,
            corner: IVec2::ZERO,
            offsets,
            requests,
            answers,
            requested: FxHashSet::default(),
            generating: 0,
            uploading: VecDeque::new(),
            blocks: Vec::new(),
        }
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn status(&self) -> String {
        format!(
            "{} of {} blocks, {} generating, {} uploading{}",
            self.blocks.len(),
            self.offsets.len(),
            self.generating,
            self.uploading.len(),
            if self.is_short_of_memory() { ", short of video memory" } else { "" }
        )
    }

    /// Does one frame's share of the work. `eye` is the camera's X and Z.
    pub fn update(&mut self, eye: Vec2) -> GameResult {
        self.corner = (eye / PITCH - self.side as f32 / 2.0).round().as_ivec2();
        loop {
            let changes =
                self.remove_distant()? + self.request_nearest()? + self.insert_ready(eye)?;
            // Where no picture may depend on timing, a frame does all the work.
            if changes == 0 || !self.resources.is_deterministic() {
                return Ok(());
            }
        }
    }

    fn is_in_range(&self, coordinates: IVec2) -> bool {
        let offset = coordinates - self.corner;
        offset.min_element() >= 0 && offset.max_element() < self.side
    }

    /// The budget depends on other programs, so a deterministic run ignores it.
    fn is_short_of_memory(&self) -> bool {
        !self.resources.is_deterministic() && self.resources.memory_budget().is_nearly_full()
    }

    fn remove_distant(&mut self) -> GameResult<usize> {
        for count in 0..BLOCKS_PER_FRAME {
            let distant = self.blocks.iter().position(|block| !self.is_in_range(block.coordinates));
            let Some(index) = distant else { return Ok(count) };
            let block = self.blocks.swap_remove(index);
            self.requested.remove(&block.coordinates);
            block.remove(&self.scene)?;
        }
        Ok(BLOCKS_PER_FRAME)
    }

    fn request_nearest(&mut self) -> GameResult<usize> {
        let wanted = if self.is_short_of_memory() { LEAST_BLOCKS } else { self.offsets.len() };
        let room = MAX_UNDER_WAY - self.generating - self.uploading.len();
        let in_range = self.offsets.iter().take(wanted).map(|offset| self.corner + offset);
        let missing = Vec::from_iter(in_range.filter(|it| !self.requested.contains(it)).take(room));
        for &coordinates in &missing {
            self.requests.send(coordinates)?;
            self.requested.insert(coordinates);
            self.generating += 1;
        }
        Ok(missing.len())
    }

    fn insert_ready(&mut self, eye: Vec2) -> GameResult<usize> {
        let must_wait = self.resources.is_deterministic();
        while self.generating > 0 && (must_wait || !self.answers.is_empty()) {
            self.uploading.push_back(self.answers.recv()??);
            self.generating -= 1;
        }
        for count in 0..BLOCKS_PER_FRAME {
            // Beside the camera a gap is worse than a blur. Such a block holds up no frame either: its texture is
            // progressive, and its materials have a stand-in.
            let is_beside = |block: IVec2| (block.as_vec2() + 0.5).distance(eye / PITCH) < 1.0;
            let due =
                self.uploading.iter().position(|it| it.is_ready() || is_beside(it.coordinates));
            let Some(blueprint) = due.and_then(|index| self.uploading.remove(index)) else {
                return Ok(count);
            };
            if self.is_in_range(blueprint.coordinates) {
                self.blocks.push(blueprint.insert(&self.scene)?);
            } else {
                self.requested.remove(&blueprint.coordinates);
            }
        }
        Ok(BLOCKS_PER_FRAME)
    }
}
