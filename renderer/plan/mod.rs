//! Turns a snapshot into ordered batches: cull, sort, merge. And its passes into barriers.
//! It is all arithmetic, with no device.

mod back_to_front;
mod barriers;
mod batches;
mod buckets;
mod coplanar;
mod culling;
mod depth_pass;
mod draw_set;
mod frustum;
mod opaque;
mod pages;
mod pass_inputs;
mod passes;
mod planner;
mod scene;
mod sprites;
#[cfg(test)]
mod tests;

use back_to_front::*;
pub(crate) use barriers::*;
pub(crate) use batches::*;
use buckets::*;
use coplanar::*;
use culling::*;
use depth_pass::*;
use draw_set::*;
use frustum::*;
use opaque::*;
use pages::*;
pub(crate) use pass_inputs::*;
pub(crate) use passes::*;
pub(crate) use planner::*;
pub(crate) use scene::*;
pub(crate) use sprites::*;
