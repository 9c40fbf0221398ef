//! A capture whose file is sound and whose SPIR-V is not.

use rspirv::spirv::Op;
use twinframe::Capture;

use crate::captured;
use crate::support::*;

/// Changes a capture's contents, and gives it the lengths and the checksum that go with them.
fn altered(file: &[u8], alter: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut contents = miniz_oxide::inflate::decompress_to_vec(&file[32..]).unwrap();
    alter(&mut contents);
    let packed = miniz_oxide::deflate::compress_to_vec(&contents, 1);
    let lengths = [packed.len(), contents.len()].map(|it| (it as u64).to_le_bytes());
    let checked = [lengths.as_flattened(), &packed].concat();
    [&file[..12], &crc32fast::hash(&checked).to_le_bytes(), &checked].concat()
}

#[test]
fn a_capture_with_malformed_spirv_is_refused_when_it_is_opened() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let effect = stage.effect(fullscreen("void main() { pixel = uv.xyxy + uv.yyxx; }"));
    let (capture, _) = captured(&mut stage, |frame, _, _| frame.draw_fullscreen(&effect));
    capture.save(folder.path("sound.tfcap")).unwrap();
    let file = std::fs::read(folder.path("sound.tfcap")).unwrap();
    assert!(Capture::load(folder.write("same.tfcap", altered(&file, |_| {}))).is_ok());

    // Floats are added as integers.
    let [from, to] = [Op::FAdd, Op::IAdd].map(|op| (5 << 16 | op as u32).to_le_bytes());
    let malformed = altered(&file, |contents| {
        let place = contents.windows(4).rposition(|it| it == from).unwrap();
        contents[place..][..4].copy_from_slice(&to);
    });
    let refusal = Capture::load(folder.write("bad.tfcap", malformed)).unwrap_err().to_string();
    for part in ["bad.tfcap", "test.frag", "OpIAdd: its result has the wrong type"] {
        assert!(refusal.contains(part), "{refusal}");
    }
}
