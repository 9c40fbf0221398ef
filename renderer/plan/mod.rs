//! Turns a snapshot into ordered batches: cull, sort, merge. And its passes into barriers.
//! It is all arithmetic, with no device.

mod barriers;
mod batches;
mod coplanar;
mod counting_sort;
mod frozen;
mod frustum;
mod pages;
mod pairs;
mod passes;
mod planner;
mod sprites;
#[cfg(test)]
mod tests;

pub(crate) use barriers::*;
pub(crate) use batches::*;
use coplanar::*;
use counting_sort::*;
use frozen::*;
use frustum::*;
use pages::*;
use pairs::*;
pub(crate) use passes::*;
pub(crate) use planner::*;
pub(crate) use sprites::*;
