//! The pool on a pretend GPU, which does its work as late as it may.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use std::collections::VecDeque;
use std::sync::Arc;

use super::*;
use crate::renderer::data::ColorVertex;
use crate::renderer::data::{MeshData, PoolMap, PoolSettings};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Color;

type Bytes = Rc<RefCell<Vec<u8>>>;
type WeakBytes = Weak<RefCell<Vec<u8>>>;
type Job = Box<dyn FnOnce()>;

/// Each job is a submission. They run only when waited for, and newest first unless a barrier or a
/// frame lies between them, so work that relies on any other order goes wrong.
#[derive(Default)]
struct LazyGpu {
    /// `None` is a barrier.
    jobs: VecDeque<Option<Job>>,
    finished: u64,
    /// The bytes that unfinished frames read, each with its submission.
    reads: Vec<(WeakBytes, std::ops::Range<usize>, u64)>,
    copied: usize,
    waits: usize,
    /// Buffers have no bytes, for tests of the arithmetic alone.
    is_hollow: bool,
}

fn alive(buffer: &WeakBytes) -> Bytes {
    buffer.upgrade().expect("a buffer was destroyed while in use")
}

impl LazyGpu {
    fn assert_unread(&self, buffer: &Bytes, at: usize, bytes: usize) {
        let mut reads = self.reads.iter().filter(|(read, ..)| read.as_ptr() == Rc::as_ptr(buffer));
        assert!(
            reads.all(|(_, range, _)| range.end <= at || at + bytes <= range.start),
            "reused too soon"
        );
    }
}

impl PoolBackend for LazyGpu {
    type Buffer = Bytes;

    fn buffer(&mut self, bytes: usize) -> Result<Bytes> {
        Ok(Rc::new(RefCell::new(vec![0xcd; if self.is_hollow { 0 } else { bytes }])))
    }

    fn write(&mut self, (to, at): (&Bytes, usize), bytes: &[u8]) -> Result<()> {
        self.assert_unread(to, at, bytes.len());
        if !self.is_hollow {
            let (to, bytes) = (Rc::downgrade(to), bytes.to_vec());
            let job = move || alive(&to).borrow_mut()[at..][..bytes.len()].copy_from_slice(&bytes);
            self.jobs.push_back(Some(Box::new(job)));
        }
        Ok(())
    }

    fn copy(
        &mut self,
        (from, start): (&Bytes, usize),
        (to, at): (&Bytes, usize),
        bytes: usize,
    ) -> Result<()> {
        self.assert_unread(to, at, bytes);
        self.copied += bytes;
        if !self.is_hollow {
            let (from, to) = (Rc::downgrade(from), Rc::downgrade(to));
            let job = move || {
                alive(&to).borrow_mut()[at..][..bytes]
                    .copy_from_slice(&alive(&from).borrow()[start..][..bytes])
            };
            self.jobs.push_back(Some(Box::new(job)));
        }
        Ok(())
    }

    fn barrier(&mut self) -> Result<()> {
        self.jobs.push_back(None);
        Ok(())
    }

    fn latest(&self) -> u64 {
        self.finished + self.jobs.len() as u64
    }

    fn finished(&mut self) -> Result<u64> {
        Ok(self.finished)
    }

    fn wait_for(&mut self, submission: u64) -> Result<()> {
        self.waits += 1;
        let mut jobs =
            Vec::from_iter(self.jobs.drain(..submission.saturating_sub(self.finished) as usize));
        self.finished += jobs.len() as u64;
        self.reads.retain(|&(.., submission)| submission > self.finished);
        for run in jobs.split_mut(Option::is_none) {
            run.iter_mut().rev().filter_map(Option::take).for_each(|job| job());
        }
        Ok(())
    }
}

fn mesh(vertices: usize, mark: u32) -> Arc<MeshData> {
    let vertex = ColorVertex::new([mark as f32; 3], Color::WHITE);
    let indices = Vec::from_iter(
        (0..vertices.min(3) / 3 * 3).map(|n| ((mark as usize + n) % vertices) as u32),
    );
    Arc::new(MeshData::new(vec![vertex; vertices], indices).unwrap())
}

struct Bench {
    pool: Pool<LazyGpu>,
    gpu: LazyGpu,
    meshes: Vec<Arc<MeshData>>,
    /// The bytes that each has been filled with, and the most that one gets in a frame. One that is not full is not drawn.
    filled: Vec<usize>,
    fill_bytes: usize,
}

impl Bench {
    fn new(count: u32, limit: usize, budget: usize) -> Self {
        let (mut pool, mut gpu) = (Pool::new(PoolSettings { limit, budget }), LazyGpu::default());
        (0..count).for_each(|slot| pool.create(slot, &mesh(0, 0), &mut gpu).unwrap());
        Self {
            pool,
            gpu,
            meshes: vec![mesh(0, 0); count as usize],
            filled: vec![0; count as usize],
            fill_bytes: usize::MAX,
        }
    }

    fn replace(&mut self, group: &[(u32, Arc<MeshData>)]) -> Result<()> {
        self.pool.replace(group, &mut self.gpu)?;
        for (slot, data) in group {
            (self.meshes[*slot as usize], self.filled[*slot as usize]) = (data.clone(), 0);
        }
        group.iter().for_each(|it| self.fill(it.0));
        Ok(())
    }

    fn fill(&mut self, slot: u32) {
        let (data, filled) = (&self.meshes[slot as usize], &mut self.filled[slot as usize]);
        let bytes = *filled..filled.saturating_add(self.fill_bytes).min(data.bytes());
        if !bytes.is_empty() {
            *filled = bytes.end;
            self.pool.fill((slot, data), bytes, &mut self.gpu).unwrap();
        }
    }

    /// When the GPU gets to it, every mesh must be as it is now. Returns the bytes compacted.
    fn frame(&mut self) -> usize {
        if self.fill_bytes < usize::MAX {
            (0..self.meshes.len() as u32).for_each(|slot| self.fill(slot));
        }
        self.gpu.jobs.push_back(None);
        let drawn = self.pool.records.iter().zip(&self.meshes).zip(&self.filled);
        let drawn = drawn.filter(|it| !self.gpu.is_hollow && *it.1 == it.0.1.bytes());
        for ((&record, data), _) in drawn {
            assert_eq!(record.index_count as usize, data.index_count());
            if record.index_count > 0 {
                let ((buffer, index_type), data) = (self.pool.page(record.page), data.clone());
                let (buffer, start) = (Rc::downgrade(buffer), 16 * record.first_vertex as usize);
                self.gpu.reads.push((
                    buffer.clone(),
                    start..start + data.bytes(),
                    self.gpu.latest() + 1,
                ));
                self.gpu.jobs.push_back(Some(Box::new(move || {
                    let buffer = alive(&buffer);
                    assert!(buffer.borrow()[start..].starts_with(&data.vertices));
                    assert!(
                        buffer.borrow()[index_type.bytes() * record.first_index as usize..]
                            .starts_with(&data.indices)
                    );
                })));
            }
        }
        self.gpu.jobs.push_back(None);
        let before = self.gpu.copied;
        self.pool.end_frame(&mut self.gpu).unwrap();
        self.gpu.copied - before
    }
}

#[test]
fn every_frame_sees_its_own_meshes_through_growth_compaction_and_want_of_memory() {
    const ANY: usize = usize::MAX;
    for (seed, limit, budget, fill_bytes) in [
        (1, ANY, 1 << 20, ANY),
        (2, ANY, 30_000, ANY),
        (3, 5 << 20, 200_000, ANY),
        (4, ANY, 1 << 20, 3000),
    ] {
        let (mut bench, mut random) =
            (Bench { fill_bytes, ..Bench::new(40, limit, budget) }, fastrand::Rng::with_seed(seed));
        let mut refusals = 0;
        for frame in 0..600 {
            // Spells of large meshes take turns with spells of small ones.
            let most = if frame % 200 < 30 { 20_000 } else { 400 };
            for _ in 0..random.u32(..4) {
                let count = random.u32(1..4);
                let mut new = |_| {
                    let vertices = match random.u32(..100) {
                        0 if most > 400 => 70_000,
                        1..5 => 0,
                        _ => random.usize(3..most),
                    };
                    (random.u32(..40), mesh(vertices, random.u32(..1000)))
                };
                let outcome = bench.replace(&Vec::from_iter((0..count).map(&mut new)));
                assert!(matches!(outcome, Ok(()) | Err(Error::OutOfMemory { .. })));
                refusals += u32::from(outcome.is_err());
            }
            assert!(bench.frame() <= budget && bench.pool.totals().reserved_bytes <= limit);
        }
        assert!(bench.pool.totals().compacted_bytes > 0 && (refusals > 0) == (limit < usize::MAX));

        (0..40).for_each(|slot| bench.pool.remove(slot, &bench.gpu));
        bench.pool.trim(&mut bench.gpu).unwrap();
        let PoolMap { totals, pages } = bench.pool.map();
        assert!(totals.live_bytes == 0 && pages.iter().all(|page| page.used.is_empty()));
        assert_eq!(totals.reserved_bytes, pages.iter().map(|page| page.bytes).sum::<usize>());
    }
}

#[test]
fn a_large_mesh_moves_in_parts_and_may_be_replaced_on_the_way() {
    for replaced_at in [None, Some(3)] {
        let mut bench = Bench::new(2, usize::MAX, 10_000);
        bench.replace(&[(0, mesh(5000, 1)), (1, mesh(60_000, 2))]).unwrap();
        bench.replace(&[(1, mesh(0, 0))]).unwrap();
        let mut moves = 0;
        for _ in 0..80 {
            moves += usize::from(bench.frame() > 0);
            if Some(moves) == replaced_at {
                bench.replace(&[(0, mesh(9, 3))]).unwrap();
            }
        }
        assert_eq!(
            (moves, bench.pool.totals().reserved_bytes),
            (replaced_at.unwrap_or(9), 256 << 10)
        );
    }
}

#[test]
fn growing_waits_for_nothing() {
    let mut bench = Bench::new(100, usize::MAX, 0);
    bench.gpu.is_hollow = true;
    (0..100).for_each(|slot| bench.replace(&[(slot, mesh(60_000, 0))]).unwrap());
    assert_eq!((bench.gpu.waits, bench.pool.totals().pages), (0, 3));
}

#[test]
fn a_bulk_load_lets_go_of_outgrown_buffers_as_the_gpu_gets_on() {
    let mut bench = Bench::new(100, usize::MAX, 0);
    bench.gpu.is_hollow = true;
    for slot in 0..100 {
        bench.replace(&[(slot, mesh(60_000, 0))]).unwrap();
        bench.gpu.wait_for(bench.gpu.latest()).unwrap();
        let totals = bench.pool.totals();
        assert!(totals.reserved_bytes <= totals.live_bytes + (36 << 20), "{totals:?}");
    }

    // Empty pages go even with no budget for copies.
    (0..100).for_each(|slot| bench.pool.remove(slot, &bench.gpu));
    (0..60).for_each(|_| _ = bench.frame());
    assert_eq!(bench.pool.totals().reserved_bytes, 0);
}

#[test]
fn a_mesh_that_is_refused_in_every_frame_gets_its_room_from_compaction() {
    let mut bench = Bench::new(400, 8 << 20, 200_000);
    let full = (0..400).take_while(|&slot| bench.replace(&[(slot, mesh(2000, slot))]).is_ok());
    for slot in (0..full.count() as u32).step_by(2) {
        bench.replace(&[(slot, mesh(0, 0))]).unwrap();
    }
    let refusals = (0..100).take_while(|_| {
        bench.frame();
        bench.replace(&[(0, mesh(60_000, 1))]).is_err()
    });
    assert!((1..100).contains(&refusals.count()));
}

#[test]
fn memory_stays_near_the_live_size_at_any_rate_of_churn_and_falls_with_it() {
    let sizes =
        Vec::from_iter((0..256).map(|n| mesh((64.0 * 2_f32.powf(n as f32 / 32.0)) as usize, 0)));
    for (chunks, churn) in [(4096, 50), (4096, 4000), (500, 200)] {
        let (mut bench, mut random) =
            (Bench::new(chunks, usize::MAX, 4 << 20), fastrand::Rng::with_seed(5));
        bench.gpu.is_hollow = true;
        for n in 0..chunks + 100_000 {
            let slot = if n < chunks { n } else { random.u32(..chunks) };
            bench.replace(&[(slot, sizes[random.usize(..256)].clone())]).unwrap();
            if n % churn == 0 {
                bench.frame();
            }
        }
        let totals = bench.pool.totals();
        assert!(totals.reserved_bytes <= totals.peak_live_bytes * 5 / 4 + (16 << 20), "{totals:?}");
        assert!(totals.pages <= 8 && totals.compacted_bytes < 100 << 20, "{totals:?}");

        (0..chunks)
            .filter(|slot| slot % 10 != 0)
            .for_each(|slot| bench.pool.remove(slot, &bench.gpu));
        (0..100).for_each(|_| _ = bench.frame());
        let totals = bench.pool.totals();
        assert!(totals.reserved_bytes <= 2 * totals.live_bytes + (16 << 20), "{totals:?}");
        assert_eq!((0..100).map(|_| bench.frame()).sum::<usize>(), 0, "it should come to rest");
    }
}
