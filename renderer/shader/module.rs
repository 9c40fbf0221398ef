//! One compiled shader.

use std::hash::{BuildHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rspirv::spirv::{Decoration, Op};

use super::{Interface, Validation, reflect, spirv_words};
use crate::renderer::error::{Error, Result, ShaderError, limits};
use crate::renderer::util::{debug_as, shared_bytes};

/// A vertex, fragment or compute shader in SPIR-V. Cloning it is cheap.
///
/// Its structure and its types are checked, and what it takes in and gives out. What it does is
/// trusted: it is code that runs on the GPU, so load only shaders that you would run as a program.
#[derive(Clone)]
pub struct Shader(Arc<Compiled>);

struct Compiled {
    name: String,
    words: Box<[u32]>,
    hash: u64,
    interface: Interface,
    /// The file that it was loaded from, if any, and then those that it included.
    files: Vec<PathBuf>,
    is_built_in: bool,
}

const HEADER_WORDS: usize = 5;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

impl Compiled {
    fn bytes(&self) -> usize {
        let files = self.files.iter().map(|it| size_of_val(it) + it.capacity()).sum::<usize>();
        let code = size_of_val(&*self.words) + self.interface.heap_bytes();
        shared_bytes::<Self>() + self.name.capacity() + code + files
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        LIVE_BYTES.fetch_sub(self.bytes(), Relaxed);
    }
}

impl Shader {
    /// Reads the bytes of a `.spv` file. Errors call the shader by `name`.
    pub fn from_spirv(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::from_files(name, bytes, Vec::new())
    }

    pub(crate) fn from_files(name: &str, bytes: &[u8], files: Vec<PathBuf>) -> Result<Self> {
        Self::read(name, bytes, files, Validation::Needed)
    }

    /// One of `shaders/built_in/`. The tests validate those, so that no program's start has to.
    pub(crate) fn built_in(name: &str, bytes: &[u8]) -> Self {
        Self::read(name, bytes, Vec::new(), Validation::Done).expect("built-in shaders are valid")
    }

    fn read(name: &str, bytes: &[u8], files: Vec<PathBuf>, validation: Validation) -> Result<Self> {
        let read = || {
            if bytes.len() > limits::MAX_SHADER_BYTES {
                return Err(ShaderError::TooLarge);
            }
            let words = spirv_words(bytes)?;
            let is_built_in = matches!(validation, Validation::Done);
            let interface = reflect(&words, validation)?;
            Ok(Self::new(name.into(), words, interface, files, is_built_in))
        };
        read().map_err(|cause| Error::Shader { name: name.into(), cause })
    }

    /// Code of our own making, which may use what [`Self::from_spirv`] would refuse.
    #[cfg(feature = "capture")]
    pub(crate) fn rewritten(&self, words: Box<[u32]>, interface: Interface) -> Self {
        Self::new(self.0.name.clone(), words, interface, Vec::new(), false)
    }

    /// A copy of a built-in one, in which a specialization constant has this default, and the textures in some slots are
    /// that of slot 0.
    pub(crate) fn specialized(
        &self,
        (id, value): (u32, u32),
        is_kept: impl Fn(u32) -> bool,
    ) -> Self {
        let (mut words, mut constant, mut at) = (self.0.words.clone(), None, HEADER_WORDS);
        while let Some(&first) = words.get(at) {
            let end = at + (first >> 16) as usize;
            match (Op::from_u32(first & 0xffff), &mut words[at + 1..end]) {
                (Some(Op::Decorate), [target, kind, number]) => match Decoration::from_u32(*kind) {
                    Some(Decoration::SpecId) if *number == id => constant = Some(*target),
                    Some(Decoration::Binding) if !is_kept(*number) => *number = 0,
                    _ => {}
                },
                (Some(Op::SpecConstant), [_, own, default]) if constant == Some(*own) => {
                    *default = value
                }
                _ => {}
            }
            at = end;
        }
        Self::built_in(self.name(), bytemuck::cast_slice(&words))
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.0.is_built_in
    }

    /// Unlike `==`, it tells apart two that were loaded with the same code.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The memory of all the shaders in the process.
    pub(crate) fn live_bytes() -> usize {
        LIVE_BYTES.load(Relaxed)
    }

    fn new(
        name: String,
        words: Box<[u32]>,
        interface: Interface,
        files: Vec<PathBuf>,
        is_built_in: bool,
    ) -> Self {
        let hash = rustc_hash::FxBuildHasher.hash_one(&words);
        let compiled = Compiled { name, words, hash, interface, files, is_built_in };
        LIVE_BYTES.fetch_add(compiled.bytes(), Relaxed);
        Self(Arc::new(compiled))
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    #[cfg(feature = "glsl")]
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.0.words
    }

    pub(crate) fn entry_point(&self) -> &str {
        &self.0.interface.entry_point
    }

    pub(crate) fn interface(&self) -> &Interface {
        &self.0.interface
    }
}

/// Shaders are equal when their code is, whatever they are called.
impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || self.0.words == other.0.words
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash.hash(state);
    }
}

debug_as!(Shader, |it| "Shader({})", it.name());

/// The [`Shader`] that `build.rs` made from a file in `shaders/`, read once.
macro_rules! built_in_shader {
    ($file:literal) => {{
        use $crate::renderer::shader::Shader;
        static SHADER: std::sync::LazyLock<Shader> = std::sync::LazyLock::new(|| {
            let spirv = include_bytes!(concat!(env!("OUT_DIR"), "/", $file, ".spv"));
            Shader::built_in($file, spirv)
        });
        SHADER.clone()
    }};
}
pub(crate) use built_in_shader;

#[cfg(test)]
mod tests {
    use super::super::BindingKind;
    use super::*;

    const VERTEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vertex_color.vert.spv"));

    fn refusal(bytes: &[u8]) -> ShaderError {
        match Shader::from_spirv("test.spv", bytes) {
            Err(Error::Shader { name, cause }) if name == "test.spv" => cause,
            other => panic!("{} bytes gave {other:?}", bytes.len()),
        }
    }

    #[test]
    fn the_built_in_vertex_shader_is_reflected() {
        let shader = Shader::from_spirv("built in", VERTEX).unwrap();
        let Interface { inputs, outputs, bindings, .. } = shader.interface();
        let mut inputs = Vec::from_iter(inputs.iter().map(|v| (v.location, v.components)));
        inputs.sort();
        assert_eq!(inputs, [(0, 3), (1, 4), (12, 4), (13, 4), (14, 4), (15, 4)]);
        assert_eq!(Vec::from_iter(outputs.iter().map(|v| &v.name[..])), ["color"]);
        let bindings = Vec::from_iter(bindings.iter().map(|b| (b.set, b.binding, b.kind)));
        assert_eq!(bindings, [(0, 0, BindingKind::Uniform { bytes: 152 })]);
    }

    #[test]
    fn other_files_are_not_spirv() {
        for bytes in [&b""[..], b"#v", b"#version 450\nvoid main() {}\n", b"\x89PNG\r\n\x1a\n"] {
            assert_eq!(refusal(bytes), ShaderError::NotSpirv);
        }
        assert_eq!(refusal(&vec![0; limits::MAX_SHADER_BYTES + 4]), ShaderError::TooLarge);
    }

    #[test]
    fn a_file_cut_off_anywhere_is_damaged() {
        for length in (4..VERTEX.len()).step_by(2) {
            assert!(matches!(refusal(&VERTEX[..length]), ShaderError::Damaged(_)), "{length}");
        }
    }

    #[test]
    fn a_wrong_number_of_ids_is_damage() {
        for bound in [1, u32::MAX] {
            let bytes = [&VERTEX[..12], &bound.to_le_bytes(), &VERTEX[16..]].concat();
            assert!(matches!(refusal(&bytes), ShaderError::Damaged(_)));
        }
    }

    #[test]
    fn either_byte_order_gives_the_same_shader() {
        let swapped = Vec::from_iter(VERTEX.chunks(4).flat_map(|word| word.iter().rev()).copied());
        assert_eq!(Shader::from_spirv("a", &swapped), Shader::from_spirv("b", VERTEX));
    }

    #[test]
    fn altered_files_never_panic() {
        let mut rng = fastrand::Rng::with_seed(2);
        let refused = (0..3000).filter(|_| {
            let mut bytes = VERTEX.to_vec();
            for _ in 0..rng.usize(1..4) {
                bytes[rng.usize(..VERTEX.len())] = rng.u8(..);
            }
            Shader::from_spirv("altered", &bytes).is_err()
        });
        assert!(refused.count() > 500);
    }
}
