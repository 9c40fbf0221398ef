//! Keeps a mesh for each chunk near the camera. A worker thread fills them, and each shows once
//! it has been uploaded.

use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, Sender, select_biased, unbounded};
use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHashSet};
use twinframe::Error;
use twinframe::glam::IVec2;
use twinframe::prelude::*;

use super::mesher::{self, Corner};
use super::world::{World, square};

/// Chunks whose new meshes must show in the same frame.
type Job = Vec<(IVec2, Mesh)>;

pub struct Chunks {
    /// Nearest first.
    pub resident: Vec<(IVec2, Mesh)>,
    numbers: FxHashMap<IVec2, usize>,
    /// Those that have come into range and are not on the GPU yet. A frame that drew one would wait.
    hidden: FxHashSet<IVec2>,
    uploading: Vec<(IVec2, Mesh)>,
    resources: Resources,
    /// The worker takes edits before chunks that have come into range, and ends when these close.
    edits: Sender<Job>,
    arrivals: Sender<Job>,
    /// The other end, to take back those that the worker has not begun.
    not_begun: Receiver<Job>,
    /// It answers each job.
    answers: Receiver<(Job, twinframe::Result<()>)>,
    unanswered: usize,
    /// Jobs that found too much waiting for upload, to try again after a frame.
    postponed: Vec<Job>,
}

impl Chunks {
    pub fn new(resources: &Resources, world: Arc<RwLock<World>>) -> Self {
        let [(edits, urgent), (arrivals, later)] = [(); 2].map(|()| unbounded::<Job>());
        let ((answer, answers), workers) = (unbounded(), resources.clone());
        let not_begun = later.clone();
        thread::spawn(move || {
            while let Ok(job) =
                select_biased! { recv(urgent) -> job => job, recv(later) -> job => job }
            {
                let world = world.read();
                let meshes =
                    job.iter().map(|(chunk, mesh)| Ok((mesh, mesher::mesh(&world, *chunk)?)));
                let meshes = meshes.collect::<twinframe::Result<Vec<_>>>();
                let result = meshes.and_then(|meshes| workers.replace_meshes(meshes));
                answer.send((job, result)).ok();
            }
        });
        let (resident, numbers, hidden, uploading, postponed) = Default::default();
        Self {
            resident,
            numbers,
            hidden,
            uploading,
            resources: resources.clone(),
            edits,
            arrivals,
            not_begun,
            answers,
            unanswered: 0,
            postponed,
        }
    }

    /// Makes the `count` nearest chunks the resident ones. The meshes of the others are dropped.
    pub fn gather(&mut self, center: IVec2, count: usize) -> GameResult {
        if self.resident.len() == count && self.resident[0].0 == center {
            return Ok(());
        }
        let reach = count.isqrt() as i32 * 2 / 3 + 1;
        let mut nearest = Vec::from_iter(square(center - reach, center + reach));
        nearest.sort_by_key(|chunk| chunk.distance_squared(center));

        // They are asked for again if they are still in range, nearest first.
        let unfilled = FxHashSet::from_iter(self.not_begun.try_iter().map(|job| job[0].0));
        self.unanswered -= unfilled.len();

        let mut resident = Vec::new();
        let mut arrivals = Vec::new();
        for &chunk in &nearest[..count] {
            let known = self.numbers.get(&chunk).map(|&number| self.resident[number].1.clone());
            let needs_filling = known.is_none() || unfilled.contains(&chunk);
            let mesh = known.map_or_else(
                || self.resources.mesh(MeshData::empty::<Corner>()?.label("chunk")),
                Ok,
            )?;
            if needs_filling {
                arrivals.push(vec![(chunk, mesh.clone())]);
                self.hidden.insert(chunk);
                self.unanswered += 1;
            }
            resident.push((chunk, mesh));
        }
        self.numbers = resident.iter().enumerate().map(|(number, it)| (it.0, number)).collect();
        self.hidden.retain(|chunk| self.numbers.contains_key(chunk));
        // Those that have left free their room first.
        self.resident = resident;
        Ok(arrivals.into_iter().try_for_each(|job| self.arrivals.send(job))?)
    }

    /// Those to draw. An edit hides none, since a hole is worse than waiting for a few small meshes.
    pub fn shown(&self) -> impl Iterator<Item = &(IVec2, Mesh)> {
        self.resident.iter().filter(|(chunk, _)| !self.hidden.contains(chunk))
    }

    /// Meshes these again, to show together.
    pub fn refresh(&mut self, chunks: &[IVec2]) -> GameResult {
        let numbers = chunks.iter().filter_map(|chunk| self.numbers.get(chunk));
        self.edits.send(numbers.map(|&number| self.resident[number].clone()).collect())?;
        self.unanswered += 1;
        Ok(())
    }

    /// Takes the worker's answers so far, or with `wait` all that it owes. Returns how much is
    /// left to mesh or to upload.
    pub fn collect(&mut self, wait: bool) -> GameResult<usize> {
        for job in std::mem::take(&mut self.postponed) {
            self.refresh(&Vec::from_iter(job.iter().map(|it| it.0)))?;
        }
        while self.unanswered > 0 && (wait || !self.answers.is_empty()) {
            match self.answers.recv()? {
                (job, Ok(())) => self.uploading.extend(job),
                // The worker must not wait for room itself: this thread may be waiting for it, and with
                // `--no-threads` only a frame makes room.
                (job, Err(Error::Backlog)) => self.postponed.push(job),
                (_, Err(error)) => return Err(error.into()),
            }
            self.unanswered -= 1;
        }
        for (chunk, _) in self.uploading.extract_if(.., |(_, mesh)| mesh.is_ready()) {
            self.hidden.remove(&chunk);
        }
        Ok(self.unanswered + self.postponed.len() + self.uploading.len())
    }
}
