//! Compiles the tests' shaders. The results are kept, for runs on other drivers, and under Wine, which has no glslc.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use twinframe::Shader;

use super::files;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Compiles GLSL as the manual tells users to. `name` ends in `.vert` or `.frag`, and the version
/// and the include file are put in front of `body`.
pub fn spirv(name: &str, body: &str, flags: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, format!("#version 450\n#include \"twinframe.glsl\"\n{body}")).unwrap();
    glslc(&path, flags)
}

/// A whole GLSL file, which includes only the project's own.
pub fn compiled(path: &Path) -> Shader {
    Shader::from_spirv(path.file_name().unwrap().to_str().unwrap(), &glslc(path, &[])).unwrap()
}

fn glslc(path: &Path, flags: &[&str]) -> Vec<u8> {
    let kept = place_for(path, flags);
    std::fs::read(&kept).unwrap_or_else(|_| {
        let mut glslc = Command::new("glslc");
        glslc.args(["-I", &format!("{ROOT}/shaders"), "-o", "-"]).args(flags).arg(path);
        let output = glslc.output().expect("the tests need glslc");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let draft = kept.with_extension(format!("{}-{}", std::process::id(), fastrand::u32(..)));
        std::fs::create_dir_all(kept.parent().unwrap()).unwrap();
        std::fs::write(&draft, &output.stdout)
            .and_then(|()| std::fs::rename(&draft, &kept))
            .unwrap();
        output.stdout
    })
}

fn place_for(path: &Path, flags: &[&str]) -> PathBuf {
    static INCLUDES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let paths = files(&Path::new(ROOT).join("shaders"), &["glsl"]);
        let mut all = Vec::from_iter(paths.iter().map(|it| std::fs::read(it).unwrap()));
        all.sort();
        all
    });
    let (mut hasher, name) = (DefaultHasher::new(), path.file_name().unwrap().to_str());
    (&*INCLUDES, name, std::fs::read(path).unwrap(), flags).hash(&mut hasher);
    Path::new(ROOT).join(format!("target/tmp/spirv/{:016x}.spv", hasher.finish()))
}
