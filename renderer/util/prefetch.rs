//! Asks for memory ahead of its use.
//!
//! A large frame does not fit in one core's cache, and the processor's own prefetching stops at
//! every page. These hints took a third off the time of `draw`, and a quarter off the planner's,
//! which earns the one `unsafe` outside `vulkan/`.

/// Hints that the memory `ahead` bytes past `pointer` is wanted soon. It need not exist.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch<T>(pointer: *const T, ahead: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it neither faults nor changes any memory.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(pointer.cast::<i8>().wrapping_add(ahead));
    }
}

/// The same for memory that is about to be written. It takes the cache line from a core that has read it.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(crate) fn prefetch_for_write<T>(pointer: *const T, ahead: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it neither faults nor changes any memory, and an x86-64 that lacks it does nothing. The
    // intrinsic would become a read prefetch, unless the whole program were built for newer processors.
    unsafe {
        let address = pointer.cast::<u8>().wrapping_add(ahead);
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// Pushes onto an array that is much larger than the cache.
#[inline(always)]
pub(crate) fn push_prefetched<T>(array: &mut Vec<T>, item: T) {
    prefetch_for_write(array.as_ptr_range().end, 4096);
    array.push(item);
}
