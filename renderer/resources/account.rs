//! Lets what is built on the renderer count its own memory in the statistics.

use std::sync::atomic::Ordering::Relaxed;

use super::Resources;

/// Bytes of main memory that count in [`Stats::cpu_memory`](crate::Stats::cpu_memory) until this is dropped. Each
/// font has one. It comes from [`Resources::memory_account`].
#[derive(Debug)]
pub struct MemoryAccount {
    owner: Resources,
    bytes: usize,
}

impl Resources {
    /// An account with no bytes in it.
    pub fn memory_account(&self) -> MemoryAccount {
        MemoryAccount { owner: self.clone(), bytes: 0 }
    }
}

impl MemoryAccount {
    /// Says how many bytes it stands for now.
    pub fn set(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        self.owner.0.account_bytes.fetch_add(bytes.wrapping_sub(before), Relaxed);
    }
}

impl Drop for MemoryAccount {
    fn drop(&mut self) {
        self.set(0);
    }
}
