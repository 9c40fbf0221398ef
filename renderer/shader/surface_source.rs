//! The GLSL of a surface shader's variants: a material's shaders with a user's functions in them.

use super::{MAGIC, Stage, SurfaceShader, expanded, header, included};
use crate::renderer::error::{Error, Result, ShaderError, printable};

const SIGNATURES: [&str; 2] = [
    "void vertex(inout TfVertex)",
    "void surface(inout TfFragment, inout TfSurface, inout TfExtras)",
];

impl SurfaceShader {
    /// Makes a compiled file from a user's GLSL. `compile` is given the text of each variant, which includes only the user's files.
    pub(crate) fn build(
        name: &str,
        source: &str,
        mut compile: impl FnMut(Stage, &str) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let refusal = |cause| Error::Shader { name: name.into(), cause };
        let code = without_comments(source);
        let [moves, shades] = SIGNATURES.map(|it| defines(&code, it).map_err(refusal));
        let (moves, shades) = (moves?, shades?);
        if !moves && !shades {
            return Err(refusal(ShaderError::NoSurfaceFunction));
        }
        // The version and the headers are there already.
        let is_given = |line: &str| {
            line.trim_start().starts_with("#version") || included(line).and_then(header).is_some()
        };
        let own = source.lines().map(|it| if is_given(it) { "" } else { it });
        let own = Vec::from_iter(own).join("\n");
        let [own_start, material_start] = [name, "material"].map(|it| line_directive(1, it));
        let variant = |defines: &str, before: &str, after: &str| {
            let library = format!(
                "#include \"twinframe_shading.glsl\"\n#include \"surface_inputs.glsl\"\n{before}"
            );
            let (library, after) = (expanded(&library, &[]), expanded(after, &[]));
            format!(
                "#version 450\n{defines}\n{library}{own_start}\n{own}\n{material_start}\n{after}"
            )
        };
        // The function for the other stage must compile too, though nothing calls it.
        let as_vertex = "#define discard return\n#define dFdx(it) (it)\n#define dFdy(it) (it)\n#define fwidth(it) (it)\n\
            #define gl_FragCoord vec4(0.0)\n#define gl_FrontFacing true\n";
        let as_fragment = "#undef TF_PER_DRAW\n#define TF_PER_DRAW(number)\n#define gl_VertexIndex 0\n#define gl_InstanceIndex 0\n\
            #define tf_transform() mat4x3(1.0)\n#define tf_tint() vec4(1.0)\n";
        let no_surface =
            "void surface(inout TfFragment a, inout TfSurface b, inout TfExtras c) {}\n";
        let fragment =
            format!("{}#include \"material.glsl\"", if shades { "" } else { no_surface });

        let mut file = MAGIC.to_vec();
        for (stage, extra) in [
            (Stage::Fragment, ""),
            (Stage::Fragment, "#define MASKED"),
            (Stage::Vertex, ""),
            (Stage::Vertex, "#define TF_POSED"),
        ] {
            let defines = format!("#define SHADED\n#define EXTENDED\n#define CUSTOM\n{extra}");
            let spirv = match stage {
                Stage::Fragment => compile(stage, &variant(&defines, as_fragment, &fragment))?,
                _ if moves => compile(
                    stage,
                    &variant(&defines, as_vertex, "#include \"material_stage.glsl\""),
                )?,
                _ => Vec::new(),
            };
            file.extend((spirv.len() as u32).to_le_bytes().into_iter().chain(spirv));
        }
        Ok(file)
    }
}

/// Makes the compiler's messages count the lines that follow as those of a file.
pub(crate) fn line_directive(line: usize, file: &str) -> String {
    format!("#line {line} \"{}\"", printable(file.replace('"', "'").replace('\\', "/")))
}

/// Whether code has the function with this signature. One that is nearly it would compile and do nothing, so it is an error.
fn defines(code: &str, signature: &'static str) -> Result<bool, ShaderError> {
    fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
        text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
    }
    /// Its name, and its parameters without their names.
    fn function(text: &str) -> Option<(&str, Vec<&str>)> {
        let (start, parameters) = text.split_once(')')?.0.split_once('(')?;
        let kinds = words(parameters).filter(|it| *it == "inout" || it.starts_with("Tf"));
        Some((start.trim(), kinds.collect())).filter(|_| start.starts_with(char::is_whitespace))
    }
    let functions = |code| str::split(code, "void").skip(1).filter_map(function);
    let wanted = functions(signature).next().expect("it is a function");
    let is_near = |(name, _): &(&str, _)| {
        let is_called = words(code).filter(|it| it == name).count() > 1;
        let is_alike = name.len() >= 4 && wanted.0.starts_with(&name.to_lowercase());
        *name == wanted.0 || is_alike && !is_called
    };
    let mut near = functions(code).filter(is_near).peekable();
    let is_absent = near.peek().is_none();
    match near.any(|it| it == wanted) {
        false if !is_absent => Err(ShaderError::SurfaceSignature(signature)),
        is_found => Ok(is_found),
    }
}

fn without_comments(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source);
    while let Some(start) =
        rest.match_indices('/').map(|it| it.0).find(|&it| rest[it + 1..].starts_with(['/', '*']))
    {
        let end = if rest[start..].starts_with("//") { "\n" } else { "*/" };
        code.extend([&rest[..start], " "]);
        rest = rest[start + 2..].split_once(end).map_or("", |it| it.1);
    }
    code + rest
}
