//! How full the device's memory is.

/// From [`Resources::memory_budget`](crate::Resources::memory_budget). Past its budget a program gets slower memory, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MemoryBudget {
    /// The video memory that this process can have. It changes as other programs come and go.
    pub budget_bytes: u64,
    /// What it has.
    pub used_bytes: u64,
    /// Whether the driver does not say. The two are then four fifths of the memory, and what the renderer has reserved.
    pub is_estimate: bool,
}

impl MemoryBudget {
    /// Whether nine tenths of it are used, so that it is time to drop something.
    pub fn is_nearly_full(&self) -> bool {
        self.used_bytes > self.budget_bytes - self.budget_bytes / 10
    }
}
