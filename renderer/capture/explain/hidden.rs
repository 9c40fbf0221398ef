//! Which draws made no pixel, and why.

use rustc_hash::FxHashMap;

use super::answer::ExplainedDraw;
use super::geometry;
use super::history::{Origin, PixelHistory, STOPS, Survey, items_of};
use super::reason::HiddenReason;
use crate::renderer::capture::format::{Capture, Pass};
use crate::renderer::data::Config;
use crate::renderer::error::Result;
use crate::renderer::vulkan::Item;

impl Capture {
    /// The draws and sprites that leave no pixel in their view's picture, each with why.
    pub fn explain_hidden(&self, config: &Config) -> Result<Vec<ExplainedDraw>> {
        let capture = self.standing_alone(config)?;
        let mut history = PixelHistory::open(&capture, config)?;
        let later = Vec::from_iter((0..history.passes.len()).map(|it| overwriting(&history, it)));
        let mut surveys = FxHashMap::default();
        // Those are probed in a run of their own, since their turn comes too late.
        if later.iter().any(|it| !it.is_empty()) {
            history.run(|history, pass| {
                if later.iter().any(|it| it.contains(&pass)) {
                    surveys.insert(pass, history.survey(pass, None, &[], &[])?);
                }
                Ok(())
            })?;
            history.close()?;
            history = PixelHistory::open(&capture, config)?;
        }

        let mut found = Vec::new();
        history.run(|history, pass| {
            let size = history.size(&history.passes[pass]);
            let pixels = (0..size.height).flat_map(|y| (0..size.width).map(move |x| [x, y]));
            let is_covered = |at| {
                later[pass]
                    .iter()
                    .any(|it| surveys[it].top(at).is_some() || history.clears(*it, at, true))
            };
            let covered =
                Vec::from_iter(pixels.take(size.area() * later[pass].len().min(1)).map(is_covered));
            let survey = history.survey(pass, None, &STOPS, &covered)?;
            let top = |at| {
                let above = later[pass].iter().rev().find_map(|it| surveys[it].top(at));
                let in_depth = || {
                    history.depth_passes(pass, at).iter().find_map(|it| surveys.get(it)?.top(at))
                };
                above.or(survey.top(at)).or_else(in_depth)
            };
            let items =
                history.passes[pass].iter().flat_map(|&view| items_of(&history.snapshot, view));
            found.extend(items.filter_map(|it| hidden(history, (pass, &survey), it, &top)));

            let depth = |pass| history.settings(pass).and_then(|it| it.depth_target);
            if depth(pass).is_some() && (pass + 1..later.len()).any(|it| depth(it) == depth(pass)) {
                surveys.insert(pass, survey);
            }
            Ok(())
        })?;
        found.sort_by_key(|it| it.view);
        history.close().map(|()| found)
    }
}

/// The later passes that draw into the same colour target before anything has read it.
fn overwriting(history: &PixelHistory, pass: usize) -> Vec<usize> {
    let (all, snapshot) = (history.contents, &history.snapshot);
    let Some(own) = history.settings(pass).filter(|it| it.target.is_some()) else {
        return Vec::new();
    };
    let is_own =
        |texture| own.draws_into(&all.textures, texture) && Some(texture) != own.depth_target;
    let reads = |pass: &Pass| match *pass {
        Pass::CopyTexture { from, .. } => is_own(from.texture),
        Pass::Dispatch { .. } | Pass::DispatchIndirect { .. } | Pass::GenerateMipmaps { .. } => {
            true
        }
        Pass::CopyBuffer { .. } | Pass::FillBuffer { .. } => false,
    };
    let may_be_copied = all.views.iter().flat_map(|it| &it.passes).flatten().any(reads);
    let due = |pass: usize| snapshot.passes_before(&snapshot.views[history.passes[pass][0]]);
    let is_unread = |&later: &usize| {
        let mut views = history.passes[later]
            .iter()
            .filter_map(|&it| Some(&all.views[history.stored_view(it)?]));
        let samples = |it| {
            all.sampled_in(it).chain(it.settings.slots.iter().flat_map(|it| it.texture)).any(is_own)
        };
        (!may_be_copied || due(later) == due(pass)) && !views.any(samples)
    };
    let is_alike = |&it: &usize| {
        history
            .settings(it)
            .is_some_and(|it| (it.target, &it.more_targets) == (own.target, &own.more_targets))
    };
    match (pass + 1..history.passes.len()).any(|it| is_alike(&it)) {
        true => (pass + 1..history.passes.len()).take_while(is_unread).filter(is_alike).collect(),
        false => Vec::new(),
    }
}

/// `top` gives what shows at a pixel in the end.
fn hidden(
    history: &PixelHistory,
    (pass, survey): (usize, &Survey),
    (item, is_in_layers): (Item, bool),
    top: &dyn Fn([u32; 2]) -> Option<Item>,
) -> Option<ExplainedDraw> {
    let known = survey.causes.get(&item).copied();
    if known == Some(None) {
        return None;
    }
    let (Origin { items, index, .. }, view) =
        (history.find(item)?, &history.snapshot.views[item.view]);
    let area = view.area(history.size(&history.passes[pass]));
    let offset = item.scene.map(|it| history.snapshot.scenes[it].offset).unwrap_or_default();
    let cause = known.flatten().unwrap_or_else(|| match item.is_sprite {
        _ if !is_in_layers => HiddenReason::OtherLayer,
        true => geometry::sprite(&items.sprites[index], offset, view, area),
        false => geometry::draw(history.contents, &items.draws[index], view, area),
    });
    let triangles = || match item.is_sprite {
        true => geometry::sprite_triangles(&items.sprites[index], offset, view),
        false => geometry::draw_triangles(history.contents, &items.draws[index], view),
    };
    let mut answer = history.describe(item, Some(cause))?;
    match cause {
        HiddenReason::OutsideView => {
            answer.outside = geometry::outside(&triangles(), (view, area), item.is_sprite)
        }
        HiddenReason::Behind => {
            let cover =
                geometry::pixels(&triangles(), view, area).filter_map(top).find(|&it| it != item);
            answer.hidden_by = cover.and_then(|it| history.describe(it, None)).map(Box::new);
        }
        _ => {}
    }
    Some(answer)
}
