//! Asks the compiler how a type is laid out, for the sizeof report.

/// A type's size and alignment, and where its fields lie. [`layout_of!`](crate::layout_of) makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub struct TypeLayout {
    pub(crate) name: &'static str,
    pub(crate) size: usize,
    pub(crate) align: usize,
    /// The bytes that belong to no field.
    pub(crate) padding: usize,
    /// Every field, by offset, or none.
    pub(crate) fields: Vec<FieldLayout>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
pub(crate) struct FieldLayout {
    pub name: &'static str,
    pub offset: usize,
    pub size: usize,
}

impl TypeLayout {
    #[doc(hidden)]
    pub fn of<T>(name: &'static str) -> Self {
        Self { name, size: size_of::<T>(), align: align_of::<T>(), padding: 0, fields: Vec::new() }
    }

    /// `_select` is never called. It is there to name the field's type.
    #[doc(hidden)]
    pub fn field<T, F>(mut self, name: &'static str, offset: usize, _select: fn(&T) -> &F) -> Self {
        self.fields.push(FieldLayout { name, offset, size: size_of::<F>() });
        self.fields.sort_by_key(|field| field.offset);
        self.padding = self.size - self.fields.iter().map(|field| field.size).sum::<usize>();
        self
    }

    /// Its fields and the gaps between them, in order.
    pub(crate) fn with_padding(&self) -> Vec<FieldLayout> {
        let last = FieldLayout { name: "", offset: self.size, size: 0 };
        let (mut all, mut end) = (Vec::new(), 0);
        for field in self.fields.iter().chain(self.fields.first().map(|_| &last)) {
            if field.offset > end {
                all.push(FieldLayout { name: "(padding)", offset: end, size: field.offset - end });
            }
            all.extend((*field != last).then(|| field.clone()));
            end = end.max(field.offset + field.size);
        }
        all
    }
}

/// Measures a type of your own, for [`SizeofReport::with`](crate::SizeofReport::with) or `App::measure`.
/// Name all of a struct's fields to see where each lies, or none to see only the size.
///
/// ```
/// struct Bullet {
///     position: [f32; 2],
///     is_hostile: bool,
/// }
/// let report = twinframe::sizeof_report()
///     .with(twinframe::layout_of!(Bullet: position, is_hostile))
///     .with(twinframe::layout_of!(Option<Bullet>));
/// assert!(report.to_string().contains("is_hostile"));
/// ```
#[macro_export]
macro_rules! layout_of {
    ($type:path: $($field:tt),+ $(,)?) => {{
        let _names_every_field = |$type { $($field: _),+ }: &$type| ();
        $crate::layout_of!($type)$(.field(
            stringify!($field),
            ::std::mem::offset_of!($type, $field),
            |value: &$type| &value.$field,
        ))+
    }};
    ($type:ty) => {
        $crate::TypeLayout::of::<$type>(stringify!($type))
    };
}

/// A type that appears in the sizeof report.
pub(crate) trait Measured {
    fn layout() -> TypeLayout;
}

/// Implements [`Measured`]. It stands beside the type, where private fields can be seen.
macro_rules! measured {
    ($type:ident $(as $name:literal)?: $($field:ident),+) => {
        impl $crate::renderer::util::Measured for $type {
            fn layout() -> $crate::renderer::util::TypeLayout {
                let name = [$($name,)? stringify!($type)][0];
                $crate::renderer::util::TypeLayout { name, ..$crate::layout_of!($type: $($field),+) }
            }
        }
    };
}
pub(crate) use measured;

#[cfg(test)]
mod tests {
    #[repr(C)]
    struct Gappy<T>(u8, T, u16);

    #[test]
    fn fields_come_by_offset_and_gaps_count_as_padding() {
        let layout = layout_of!(Gappy<u32>: 2, 0, 1);
        let all = Vec::from_iter(layout.with_padding().iter().map(|f| (f.name, f.offset, f.size)));
        let gap = "(padding)";
        assert_eq!(all, [("0", 0, 1), (gap, 1, 3), ("1", 4, 4), ("2", 8, 2), (gap, 10, 2)]);
        assert_eq!(
            (layout.name, layout.size, layout.align, layout.padding),
            ("Gappy<u32>", 12, 4, 5)
        );
        assert_eq!(layout_of!([u8; 3]).with_padding(), []);
    }
}
