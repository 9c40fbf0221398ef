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

/// Pushes onto an array that is much larger than the cache.
#[inline(always)]
pub(crate) fn push_prefetched<T>(array: &mut Vec<T>, item: T) {
    prefetch(array.as_ptr_range().end, 1024);
    array.push(item);
}
