//! Writes small glTF files in memory.

use std::collections::HashMap;
use std::io::ErrorKind;

use meshoptimizer_rs::{Workspace, codec};
use serde_json::{Value, json};
use twinframe::glam::Mat4;
use twinframe::{Error, ModelData};

pub const WALKER: &[u8] = include_bytes!("../../examples/crowd/walker.glb");

/// The crowd example's character, who is 1.8 high and has a skin and a morph target.
pub fn walker() -> ModelData {
    ModelData::decode("walker.glb", WALKER, |_| unreachable!()).unwrap()
}

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
    /// The other files that it names.
    pub files: HashMap<String, Vec<u8>>,
}

impl Gltf {
    /// The node "square", with a white, unlit mesh from 0, 0 to 0.5, 0.5. The default camera shows it at 32, 16 to 48, 32.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"name": "square", "mesh": 0}],
            "meshes": [{"name": "quad", "primitives": [{"mode": 5, "material": 0}]}],
            "materials": [{"name": "white", "extensions": {"KHR_materials_unlit": {}}}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new(), files: HashMap::new() };
        file.attribute(
            "POSITION",
            &[[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.0, 0.5, 0.0], [0.5, 0.5, 0.0]],
        );
        file
    }

    /// The square, whose bottom follows the node "root" and whose top follows its child "tip", at a height of 0.5. Its
    /// morph target "wide" moves its right side right by 0.25.
    pub fn rigged() -> Self {
        let mut file = Self::square();
        file.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 4]);
        file.joints([[0; 4], [0; 4], [1, 9, 9, 9], [1, 0, 0, 0]]);
        let wide = file.floats(&[[0.0; 3], [0.25, 0.0, 0.0], [0.0; 3], [0.25, 0.0, 0.0]]);
        let unbind =
            [0.0, -0.5].map(|y| Mat4::from_translation([0.0, y, 0.0].into()).to_cols_array());
        let unbind = file.floats(&unbind);
        file.set("meshes/0/primitives/0/targets", json!([{"POSITION": wide}]))
            .set("meshes/0/extras", json!({"targetNames": ["wide"]}))
            .set("skins", json!([{"joints": [2, 1], "inverseBindMatrices": unbind}]))
            .set("nodes/0/skin", 0)
            .set("nodes/1", json!({"name": "tip", "translation": [0, 0.5, 0]}))
            .set("nodes/2", json!({"name": "root", "children": [1]}));
        file
    }

    /// A list grows as it must.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> &mut Self {
        *path.split('/').fold(&mut self.json, |json, key| match key.parse::<usize>() {
            Ok(index) => {
                let mut list = json.as_array().cloned().unwrap_or_default();
                list.resize(list.len().max(index + 1), Value::Null);
                *json = list.into();
                &mut json[index]
            }
            Err(_) => &mut json[key],
        }) = value.into();
        self
    }

    /// Returns its index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let index = self.json[list].as_array().map_or(0, Vec::len);
        self.set(&format!("{list}/{index}"), item);
        index
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.push("bufferViews", view)
    }

    /// Returns the accessor.
    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let view = self.view(twinframe::bytemuck::cast_slice(rows.as_flattened()));
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": 5126, "count": rows.len(), "type": kind}),
        )
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, rows: &[[f32; N]]) -> &mut Self {
        let accessor = self.floats(rows);
        self.set(&format!("meshes/0/primitives/0/attributes/{name}"), accessor)
    }

    pub fn joints(&mut self, rows: [[u8; 4]; 4]) -> &mut Self {
        let view = self.view(rows.as_flattened());
        let accessor = self.push(
            "accessors",
            json!({"bufferView": view, "componentType": 5121, "count": 4, "type": "VEC4"}),
        );
        self.set("meshes/0/primitives/0/attributes/JOINTS_0", accessor)
    }

    /// Adds a clip of one channel, which is named for what it moves.
    pub fn clip<const N: usize>(
        &mut self,
        (node, path, interpolation): (usize, &str, &str),
        times: &[f32],
        values: &[[f32; N]],
    ) -> &mut Self {
        let (input, output) = (self.floats(times.as_chunks::<1>().0), self.floats(values));
        let channels = json!([{"sampler": 0, "target": {"node": node, "path": path}}]);
        let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
        self.push("animations", json!({"name": path, "channels": channels, "samplers": samplers}));
        self
    }

    /// Compresses each view as gltfpack does, with a buffer that only stands for what they unpack to.
    pub fn with_meshopt(&self, extension: &str, encoding: codec::VertexEncoding) -> Self {
        let mut packed = Self { buffer: Vec::new(), ..self.clone() };
        for accessor in self.json["accessors"].as_array().unwrap() {
            let number = |value: &Value| value.as_u64().unwrap() as usize;
            let (index, count) = (number(&accessor["bufferView"]), number(&accessor["count"]));
            let view = &mut packed.json["bufferViews"][index];
            let plain = &self.buffer[number(&view["byteOffset"])..][..number(&view["byteLength"])];
            let stride = plain.len() / count;
            let bytes = codec::encode_vertex_buffer(
                plain,
                count,
                stride,
                encoding,
                &mut Workspace::default(),
            )
            .unwrap();
            view["buffer"] = 1.into();
            view["extensions"][extension] = json!({
                "buffer": 0, "byteOffset": packed.buffer.len(), "byteLength": bytes.len(),
                "byteStride": stride, "count": count, "mode": "ATTRIBUTES",
            });
            packed.buffer.extend(bytes);
        }
        let fallback =
            json!({"byteLength": self.buffer.len(), "extensions": {extension: {"fallback": true}}});
        packed.set("buffers/1", fallback).set("extensionsRequired", json!([extension]));
        packed
    }

    /// It names its buffer as `data.bin`.
    pub fn text(&self) -> String {
        let buffer = json!({"uri": "data.bin", "byteLength": self.buffer.len()});
        self.clone().set("buffers/0", buffer).json.to_string()
    }

    pub fn try_load(&self) -> twinframe::Result<ModelData> {
        ModelData::decode("m.gltf", self.text().as_bytes(), |name| match name {
            "data.bin" => Ok(self.buffer.clone()),
            _ => self.files.get(name).cloned().ok_or(ErrorKind::NotFound.into()),
        })
    }

    /// It must have no warning.
    #[track_caller]
    pub fn load(&self) -> ModelData {
        let data = self.try_load().unwrap();
        assert_eq!(data.warnings(), [""; 0]);
        data
    }

    #[track_caller]
    pub fn assert_refused(&self, expected: &str) {
        let refusal = self.try_load();
        assert!(
            matches!(&refusal, Err(Error::File { cause, .. }) if cause.contains(expected)),
            "{refusal:?}"
        );
    }
}
