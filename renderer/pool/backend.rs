//! What the pool asks of a GPU. Tests give it a model of a GPU.

use crate::renderer::error::Result;

/// What the pool needs done. Writes and copies happen later, in numbered submissions.
pub(crate) trait PoolBackend {
    type Buffer;

    fn buffer(&mut self, bytes: usize) -> Result<Self::Buffer>;
    fn write(&mut self, to: (&Self::Buffer, usize), bytes: &[u8]) -> Result<()>;
    fn copy(
        &mut self,
        from: (&Self::Buffer, usize),
        to: (&Self::Buffer, usize),
        bytes: usize,
    ) -> Result<()>;
    /// Makes the writes and copies so far finish before any later ones start.
    fn barrier(&mut self) -> Result<()>;
    /// The submission that holds the latest of all the work so far.
    fn latest(&self) -> u64;
    /// The last submission that has finished.
    fn finished(&mut self) -> Result<u64>;
    fn wait_for(&mut self, submission: u64) -> Result<()>;
}
