//! The ways that a vertex's field can be stored.

use crate::renderer::shader::Scalar;

macro_rules! vertex_formats {
    ($(#[$doc:meta] $name:ident = ($scalar:ident, $bytes:literal, $count:literal),)+) => {
        /// How an [`Attribute`](crate::Attribute) is stored. Every Vulkan device reads all of these.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum VertexFormat {
            $(#[$doc] $name,)+
        }

        impl VertexFormat {
            /// What a shader reads it as, the bytes in one stored number, and how many there are.
            pub(crate) const fn shape(self) -> (Scalar, usize, usize) {
                match self {
                    $(Self::$name => (Scalar::$scalar, $bytes, $count),)+
                }
            }
        }
    };
}

vertex_formats! {
    /// `f32`, read as `float`.
    Float32 = (Float, 4, 1),
    /// `[f32; 2]`, read as `vec2`.
    Float32x2 = (Float, 4, 2),
    /// `[f32; 3]`, read as `vec3`.
    Float32x3 = (Float, 4, 3),
    /// `[f32; 4]`, read as `vec4`.
    Float32x4 = (Float, 4, 4),
    /// `u32`, read as `uint`.
    Uint32 = (Uint, 4, 1),
    /// `[u32; 2]`, read as `uvec2`.
    Uint32x2 = (Uint, 4, 2),
    /// `[u32; 3]`, read as `uvec3`.
    Uint32x3 = (Uint, 4, 3),
    /// `[u32; 4]`, read as `uvec4`.
    Uint32x4 = (Uint, 4, 4),
    /// `i32`, read as `int`.
    Sint32 = (Int, 4, 1),
    /// `[i32; 2]`, read as `ivec2`.
    Sint32x2 = (Int, 4, 2),
    /// `[i32; 3]`, read as `ivec3`.
    Sint32x3 = (Int, 4, 3),
    /// `[i32; 4]`, read as `ivec4`.
    Sint32x4 = (Int, 4, 4),
    /// Two half floats, read as `vec2`.
    Float16x2 = (Float, 2, 2),
    /// Four half floats, read as `vec4`.
    Float16x4 = (Float, 2, 4),
    /// `[u16; 2]`, read as `vec2` from 0 to 1.
    Unorm16x2 = (Float, 2, 2),
    /// `[u16; 4]`, read as `vec4` from 0 to 1.
    Unorm16x4 = (Float, 2, 4),
    /// `[i16; 2]`, read as `vec2` from -1 to 1.
    Snorm16x2 = (Float, 2, 2),
    /// `[i16; 4]`, read as `vec4` from -1 to 1.
    Snorm16x4 = (Float, 2, 4),
    /// `[u16; 2]`, read as `uvec2`.
    Uint16x2 = (Uint, 2, 2),
    /// `[u16; 4]`, read as `uvec4`.
    Uint16x4 = (Uint, 2, 4),
    /// `[i16; 2]`, read as `ivec2`.
    Sint16x2 = (Int, 2, 2),
    /// `[i16; 4]`, read as `ivec4`.
    Sint16x4 = (Int, 2, 4),
    /// `[u8; 2]`, read as `vec2` from 0 to 1.
    Unorm8x2 = (Float, 1, 2),
    /// `[u8; 4]`, read as `vec4` from 0 to 1.
    Unorm8x4 = (Float, 1, 4),
    /// `[i8; 2]`, read as `vec2` from -1 to 1.
    Snorm8x2 = (Float, 1, 2),
    /// `[i8; 4]`, read as `vec4` from -1 to 1.
    Snorm8x4 = (Float, 1, 4),
    /// `[u8; 2]`, read as `uvec2`.
    Uint8x2 = (Uint, 1, 2),
    /// `[u8; 4]`, read as `uvec4`.
    Uint8x4 = (Uint, 1, 4),
    /// `[i8; 2]`, read as `ivec2`.
    Sint8x2 = (Int, 1, 2),
    /// `[i8; 4]`, read as `ivec4`.
    Sint8x4 = (Int, 1, 4),
    /// A `u32` of 10, 10, 10 and 2 bits, lowest first, read as `vec4` from 0 to 1.
    Unorm10_10_10_2 = (Float, 4, 1),
}
