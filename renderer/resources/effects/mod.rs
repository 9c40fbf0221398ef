//! Effects: their descriptions, the checks on those, and their changes.

mod effect;
mod effect_check;
mod effect_data;
mod effect_state;
mod journal;
mod material_effect;
#[cfg(feature = "glsl")]
mod reload;
mod slot;
mod slot_check;
mod view_check;

pub use effect::*;
pub(crate) use effect_check::*;
pub use effect_data::*;
pub(crate) use journal::*;
pub(crate) use material_effect::*;
#[cfg(feature = "glsl")]
pub use reload::*;
pub(crate) use slot::*;
use slot_check::*;
pub(crate) use view_check::*;

use super::*;
