//! The library's own GLSL, for shaders that are compiled outside its build.

use super::Shader;

macro_rules! sources {
    ($($path:literal),+) => { [$(($path, include_str!(concat!("../../shaders/", $path)))),+] };
}

const SOURCES: [(&str, &str); 14] = sources!(
    "twinframe.glsl",
    "twinframe_shading.glsl",
    "shading/brdf.glsl",
    "shading/fog.glsl",
    "shading/indirect.glsl",
    "shading/lamps.glsl",
    "shading/shadows.glsl",
    "shading/view_lighting.glsl",
    "include/material.glsl",
    "include/material_layers.glsl",
    "include/material_maps.glsl",
    "include/material_stage.glsl",
    "include/model_vertex.glsl",
    "include/surface_inputs.glsl"
);

/// Those that users include.
const HEADERS: [&str; 2] = ["twinframe.glsl", "twinframe_shading.glsl"];

impl Shader {
    /// The text of `twinframe.glsl`, the file that shaders include.
    pub const INCLUDE_SOURCE: &str = include_str!("../../shaders/twinframe.glsl");

    /// The text of `twinframe.glsl` or `twinframe_shading.glsl`. Or `material.frag`, the fragment shader of
    /// lit materials, to copy and change.
    pub fn library_source(name: &str) -> Option<String> {
        match name {
            "material.frag" => Some(expanded(
                "#version 450\n#define SHADED\n#include \"material.glsl\"\n",
                &HEADERS,
            )),
            _ => header(name),
        }
    }
}

/// One that users include, by its name in any letter case.
pub(crate) fn header(name: &str) -> Option<String> {
    let name = HEADERS.into_iter().find(|it| it.eq_ignore_ascii_case(name))?;
    Some(expanded(source(name)?, &HEADERS))
}

fn source(name: &str) -> Option<&'static str> {
    SOURCES.into_iter().find(|it| it.0.rsplit('/').next() == name.rsplit('/').next()).map(|it| it.1)
}

/// The file that a line includes, if it does.
pub(crate) fn included(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.split(['"', '<', '>']).nth(1)
}

/// The library's own text, with each file that it includes in place of that line, but for those to `keep`.
pub(crate) fn expanded(text: &str, keep: &[&str]) -> String {
    let line = |line: &str| match included(line).filter(|it| !keep.contains(it)).and_then(source) {
        Some(text) => expanded(text, keep),
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}
