//! What all handles have in common. Each is one counted pointer to a shared block, which has an
//! `owner` and a `slot`. The last handle to go destroys the resource.

/// Two handles are equal if one is a clone of the other.
macro_rules! handle {
    ($handle:ident, $block:ident) => {
        impl $handle {
            /// The label that it was made with.
            pub fn label(&self) -> Option<std::sync::Arc<str>> {
                self.block.owner.label_of(self.id())
            }

            pub(crate) fn id(&self) -> $crate::renderer::resources::ResourceId {
                ($crate::renderer::resources::ResourceKind::$handle, self.block.slot)
            }

            #[inline]
            pub(crate) fn block(&self) -> &$block {
                &self.block
            }

            #[inline]
            pub(crate) fn slot(&self) -> u32 {
                self.block.slot
            }

            /// Unique among live handles, and found without reading the shared block.
            #[inline]
            pub(crate) fn address(&self) -> usize {
                std::sync::Arc::as_ptr(&self.block).addr()
            }
        }

        impl Drop for $block {
            fn drop(&mut self) {
                self.owner.destroy(($crate::renderer::resources::ResourceKind::$handle, self.slot));
            }
        }

        impl PartialEq for $handle {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.address() == other.address()
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.address().hash(state);
            }
        }

        impl std::fmt::Debug for $handle {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($handle), self.block.slot)
            }
        }

        const _: () = assert!(size_of::<Option<$handle>>() == size_of::<usize>());
    };
}
pub(super) use handle;
