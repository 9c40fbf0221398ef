//! The description of an effect: its shaders, vertex type and render state.

use super::{ColorVertex, Phase, Result, Shader, Vertex, VertexLayout, built_in_shader, measured};

/// How a draw's colour meets what is already there. Blending is in linear light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Replaces it.
    #[default]
    Opaque,
    /// Covers it in proportion to the draw's alpha, like tinted film.
    Alpha,
    /// Like `Alpha`, for a shader that has already multiplied its colour by its alpha.
    Premultiplied,
    /// Adds the draw's colour times its alpha, like a light.
    Additive,
}

/// What an [`Effect`](crate::Effect) is made from.
///
/// It starts opaque, testing and writing depth, and showing only the front of triangles.
///
/// ```
/// # use twinframe::{Blend, EffectData};
/// let glass = EffectData::vertex_color().blend(Blend::Alpha).two_sided(true);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EffectData {
    vertex: Shader,
    fragment: Shader,
    layout: VertexLayout,
    blend: Blend,
    depth_test: bool,
    depth_write: Option<bool>,
    two_sided: bool,
    pub(crate) frustum_culling: bool,
}
measured!(EffectData {
    vertex,
    fragment,
    layout,
    blend,
    depth_test,
    depth_write,
    two_sided,
    frustum_culling,
});

/// The part of an effect that a GPU pipeline is built from. Equal ones share a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineData {
    pub vertex: Shader,
    pub fragment: Shader,
    pub layout: VertexLayout,
    pub blend: Blend,
    pub depth_test: bool,
    pub depth_write: bool,
    pub two_sided: bool,
}

impl EffectData {
    /// The built-in effect for [`ColorVertex`]: the vertices' colour times the draw's tint.
    pub fn vertex_color() -> Self {
        let vertex = built_in_shader!("vertex_color.vert");
        Self::new::<ColorVertex>(vertex, built_in_shader!("vertex_color.frag"))
            .frustum_culling(true)
    }

    /// Your own shaders, for meshes of `V`.
    pub fn new<V: Vertex>(vertex: Shader, fragment: Shader) -> Self {
        Self {
            vertex,
            fragment,
            layout: VertexLayout::of::<V>(),
            blend: Blend::Opaque,
            depth_test: true,
            depth_write: None,
            two_sided: false,
            frustum_culling: false,
        }
    }

    /// Replaces the fragment shader. The vertex shader of [`vertex_color`](Self::vertex_color)
    /// hands it `layout(location = 0) in vec4 color`, in linear light.
    pub fn fragment_shader(self, fragment: Shader) -> Self {
        Self { fragment, ..self }
    }

    /// How the colour meets what is already there.
    pub fn blend(self, blend: Blend) -> Self {
        Self { blend, ..self }
    }

    /// Whether nearer things hide this one. Draws without the test come after all the others
    /// in their view, in the order they were submitted.
    pub fn depth_test(self, depth_test: bool) -> Self {
        Self { depth_test, ..self }
    }

    /// Whether this hides farther things that are drawn after it. Unless you say, it does when
    /// it is opaque and tests depth.
    pub fn depth_write(self, depth_write: bool) -> Self {
        Self { depth_write: Some(depth_write), ..self }
    }

    /// Whether the backs of triangles show too.
    pub fn two_sided(self, two_sided: bool) -> Self {
        Self { two_sided, ..self }
    }

    /// Whether to skip draws whose mesh lies outside the view. It is on for built-in effects,
    /// and off for your own vertex shader, which may move vertices out of the mesh's bounds.
    pub fn frustum_culling(self, frustum_culling: bool) -> Self {
        Self { frustum_culling, ..self }
    }

    pub(crate) fn pipeline(&self) -> PipelineData {
        PipelineData {
            vertex: self.vertex.clone(),
            fragment: self.fragment.clone(),
            layout: self.layout,
            blend: self.blend,
            depth_test: self.depth_test,
            depth_write: self.depth_write.unwrap_or(self.depth_test && self.blend == Blend::Opaque),
            two_sided: self.two_sided,
        }
    }

    pub(crate) fn vertex_layout(&self) -> VertexLayout {
        self.layout
    }

    /// Passes if the vertex type, the two shaders and the renderer all fit together.
    pub(crate) fn check(&self) -> Result<()> {
        super::interface::check(&self.layout.check()?, &self.vertex, &self.fragment)
    }
}

impl Default for EffectData {
    fn default() -> Self {
        Self::vertex_color()
    }
}

impl PipelineData {
    pub fn phase(&self) -> Phase {
        match (self.depth_test, self.depth_write, self.blend) {
            (true, true, Blend::Opaque) => Phase::Solid,
            (true, ..) => Phase::Sorted,
            (false, ..) => Phase::Overlay,
        }
    }

    /// Whether the vertex shader has an input at `location`.
    pub fn reads(&self, location: u32) -> bool {
        self.vertex.interface().inputs.iter().any(|input| input.location == location)
    }
}
