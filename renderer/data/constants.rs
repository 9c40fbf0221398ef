//! What an effect's constants can be given as.

use bytemuck::Pod;

/// Any [`Pod`] value, or a slice of them for constants whose size is known only at run time.
pub trait Constants: sealed::Bytes {}

impl<T: Pod> Constants for T {}
impl<T: Pod> Constants for [T] {}

mod sealed {
    use bytemuck::Pod;

    pub trait Bytes {
        fn constant_bytes(&self) -> &[u8];
    }

    impl<T: Pod> Bytes for T {
        fn constant_bytes(&self) -> &[u8] {
            bytemuck::bytes_of(self)
        }
    }

    impl<T: Pod> Bytes for [T] {
        fn constant_bytes(&self) -> &[u8] {
            bytemuck::try_cast_slice(self).unwrap_or_default()
        }
    }
}
