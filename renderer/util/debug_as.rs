//! `Debug` as one line, for a type whose fields would be too many to read.

/// Implements `Debug` with a format string and its arguments, which can name the value.
macro_rules! debug_as {
    ($type:ty, |$it:pat_param| $($format:tt)+) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $it = self;
                write!(f, $($format)+)
            }
        }
    };
}
pub(crate) use debug_as;
