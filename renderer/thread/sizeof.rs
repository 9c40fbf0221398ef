//! Completes the sizeof report with the threads' own state, which `report/` may not import.

use super::{RenderLoop, RenderThread};
use crate::renderer::report::{SizeofReport, measure};

/// Measures the renderer's types. It needs no GPU, driver or display.
///
/// ```
/// let report = twinframe::sizeof_report();
/// assert!(report.to_string().contains("MeshRecord"));
/// ```
pub fn sizeof_report() -> SizeofReport {
    measure(RenderLoop::FIXED_BYTES + RenderThread::FIXED_BYTES)
}
