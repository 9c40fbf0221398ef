//! Asks the compiler how a type is laid out, for the sizeof report.

/// A type's size and alignment, and where its fields lie. All in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(crate) struct TypeLayout {
    /// The type's name, without its module.
    pub name: &'static str,
    pub size: usize,
    pub align: usize,
    /// The bytes that belong to no field.
    pub padding: usize,
    /// Every field, by offset.
    pub fields: Vec<FieldLayout>,
}

/// One field of a [`TypeLayout`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(crate) struct FieldLayout {
    pub name: &'static str,
    pub offset: usize,
    pub size: usize,
}

impl TypeLayout {
    pub(crate) fn of<T>(name: &'static str, mut fields: Vec<FieldLayout>) -> Self {
        fields.sort_by_key(|field| field.offset);
        let padding = size_of::<T>() - fields.iter().map(|field| field.size).sum::<usize>();
        Self { name, size: size_of::<T>(), align: align_of::<T>(), padding, fields }
    }
}

impl FieldLayout {
    /// `_select` is never called. It is there to name the field's type.
    pub(crate) fn of<T, F>(name: &'static str, offset: usize, _select: fn(&T) -> &F) -> Self {
        Self { name, offset, size: size_of::<F>() }
    }
}

/// A type that appears in the sizeof report.
pub(crate) trait Measured {
    fn layout() -> TypeLayout;
}

/// Implements [`Measured`]. It stands beside the type, where private fields can be seen, and
/// does not compile unless it lists every field.
macro_rules! measured {
    ($type:ident $(as $name:literal)?: $($field:ident),+) => {
        impl $crate::renderer::util::Measured for $type {
            fn layout() -> $crate::renderer::util::TypeLayout {
                let _lists_every_field = |$type { $($field: _),+ }: &$type| ();
                let fields = vec![$($crate::renderer::util::FieldLayout::of(
                    stringify!($field),
                    std::mem::offset_of!($type, $field),
                    |value: &$type| &value.$field,
                )),+];
                $crate::renderer::util::TypeLayout::of::<$type>([$($name,)? stringify!($type)][0], fields)
            }
        }
    };
}
pub(crate) use measured;

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    struct Gappy {
        small: u8,
        large: u32,
        last: u16,
    }
    measured!(Gappy: last, small, large);

    #[test]
    fn fields_come_by_offset_and_gaps_count_as_padding() {
        let layout = Gappy::layout();
        let fields: Vec<_> = layout.fields.iter().map(|f| (f.name, f.offset, f.size)).collect();
        assert_eq!(fields, [("small", 0, 1), ("large", 4, 4), ("last", 8, 2)]);
        assert_eq!((layout.size, layout.align, layout.padding), (12, 4, 5));
    }
}
