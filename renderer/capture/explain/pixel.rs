//! Which draws made a pixel.
//!
//! A pass can be probed only in its turn, and the way to a pixel leads backwards. So all that it could lead to is found first, by
//! arithmetic. Those pixels are probed, and then the way is taken again, through only the draws that show.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::answer::ExplainedDraw;
use super::follow::{Spot, inputs, writers};
use super::history::{PixelHistory, STOPS, items_of};
use super::reason::HiddenReason;
use crate::renderer::capture::errors::error;
use crate::renderer::capture::format::Capture;
use crate::renderer::data::Config;
use crate::renderer::error::Result;
use crate::renderer::vulkan::Item;

/// No more pixels of targets than this are probed.
const MOST_SPOTS: usize = 256;

#[derive(Default)]
struct Found {
    /// Those that show and then the others, each from the last drawn.
    items: Vec<(Item, Option<HiddenReason>)>,
    top: Option<Item>,
}

type Probed = BTreeMap<(usize, [u32; 2]), Found>;

impl Capture {
    /// The draws and sprites that cover the middle of a pixel. First come those that show, the
    /// topmost first, and then those that are [behind](HiddenReason::Behind) or fail the
    /// [stencil test](HiddenReason::Stencil), the last drawn first. A fragment that is discarded or fully transparent covers nothing.
    ///
    /// After the window's come those of each target that one which shows has sampled there, and so on through post effects.
    /// Last come those of any other target of the window's size. `config` chooses the GPU.
    pub fn explain(&self, [x, y]: [u32; 2], config: &Config) -> Result<Vec<ExplainedDraw>> {
        let size = self.size();
        if x >= size.width || y >= size.height {
            return Err(error(format!("the pixel {x},{y} is outside the picture of {size}")));
        }
        let capture = self.standing_alone(config)?;
        let mut history = PixelHistory::open(&capture, config)?;
        let starts = starts(&history, (Vec2::new(x as f32, y as f32) + 0.5) / size.to_vec2());
        let mut probed = candidates(&history, &starts);
        history.run(|history, pass| {
            for (&(_, pixel), found) in probed.range_mut((pass, [0; 2])..(pass + 1, [0; 2])) {
                let survey = history.survey(pass, Some(pixel), &STOPS[..2], &[])?;
                let items =
                    survey.order.iter().rev().filter_map(|it| Some((*it, *survey.causes.get(it)?)));
                *found = Found { items: items.collect(), top: survey.top(pixel) };
                found.items.sort_by_key(|it| it.1.is_some());
            }
            Ok(())
        })?;
        let all = answer(&history, &probed, starts);
        history.close().map(|()| all)
    }
}

/// The window at that place, and then each target of its size as each of its passes left it.
fn starts(history: &PixelHistory, at: Vec2) -> Vec<Vec<Spot>> {
    let same_size = (0..history.passes.len())
        .rev()
        .filter(|&it| history.size(&history.passes[it]) == history.snapshot.screen.size);
    let start = |pass: usize| match history.settings(pass)? {
        it if it.is_window() => Some(vec![Spot { pass, at }]),
        it => Some(writers(history, it.target?, pass + 1, at)),
    };
    same_size.filter_map(start).collect()
}

fn candidates(history: &PixelHistory, starts: &[Vec<Spot>]) -> Probed {
    let (mut all, mut queue) =
        (Probed::new(), VecDeque::from_iter(starts.iter().flatten().copied()));
    let mut seen = FxHashSet::default();
    while let Some(spot) = queue.pop_front().filter(|_| all.len() < MOST_SPOTS) {
        let pixel = spot.pixel(history);
        if !seen.insert((spot.pass, pixel)) {
            continue;
        }
        for pass in [spot.pass].into_iter().chain(history.depth_passes(spot.pass, pixel)) {
            all.entry((pass, pixel)).or_default();
        }
        let items =
            history.passes[spot.pass].iter().flat_map(|&view| items_of(&history.snapshot, view));
        queue.extend(items.flat_map(|(item, _)| inputs(history, item, spot)).flatten());
    }
    all
}

fn answer(history: &PixelHistory, probed: &Probed, starts: Vec<Vec<Spot>>) -> Vec<ExplainedDraw> {
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    for start in starts {
        // A target that the way has come to is not asked about at the window's own place too.
        if start.first().is_some_and(|it| seen.iter().any(|&(pass, _)| pass == it.pass)) {
            continue;
        }
        let mut queue = VecDeque::from([start]);
        while let Some(layers) = queue.pop_front() {
            let (first, mut cover) = (all.len(), None);
            for spot in layers {
                let pixel = spot.pixel(history);
                let Some(found) = probed.get(&(spot.pass, pixel)) else { continue };
                let mut in_depth = history
                    .depth_passes(spot.pass, pixel)
                    .into_iter()
                    .filter_map(|it| probed.get(&(it, pixel))?.top);
                let top = cover.or(found.top).or_else(|| in_depth.next());
                for &(item, why) in
                    found.items.iter().filter(|_| !seen.contains(&(spot.pass, pixel)))
                {
                    let why = why.or(cover.and(Some(HiddenReason::Behind)));
                    let hidden_by = top.filter(|_| why == Some(HiddenReason::Behind));
                    let hidden_by =
                        hidden_by.and_then(|it| history.describe(it, None)).map(Box::new);
                    all.extend(history.describe(item, why).map(|it| ExplainedDraw {
                        pixel: Some(pixel),
                        hidden_by,
                        ..it
                    }));
                    queue.extend(
                        why.is_none().then(|| inputs(history, item, spot)).into_iter().flatten(),
                    );
                }
                seen.insert((spot.pass, pixel));
                cover = cover.or(found.top);
            }
            all[first..].sort_by_key(|it| it.hidden.is_some());
        }
    }
    all
}
