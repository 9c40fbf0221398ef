//! Reads an OBJ file's statements into lists of vertices, and groups of shapes that index them.

use std::rc::Rc;

use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::statements::{Statement, numbers, statements, words};
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::text;
use crate::renderer::math::Topology;

/// The numbers of a corner's position, texture coordinates and normal, from 1. A missing one is 0.
pub(super) type Corner = [u32; 3];

#[derive(Default)]
pub(super) struct Obj {
    pub positions: Vec<DVec3>,
    /// As written. The list ends at the last position that has one.
    pub colors: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub groups: Vec<Group>,
    /// The line of each `mtllib`, and what follows it.
    pub libraries: Vec<(usize, String)>,
}

/// Shapes that are drawn together.
pub(super) struct Group {
    pub state: State,
    /// The line of the `usemtl` that its first shape follows.
    pub material_line: usize,
    pub corners: Vec<Corner>,
    /// How many corners each face has. Lines and points need no such list.
    pub faces: Vec<u32>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub name: Rc<str>,
    pub material: Option<Rc<str>>,
    pub topology: Topology,
    /// The smoothing group of faces that lack normals, or 0.
    pub smoothing: u32,
}

#[derive(Default)]
struct Parser {
    obj: Obj,
    /// What the statements so far have set.
    state: State,
    material_line: usize,
    numbers: FxHashMap<State, usize>,
    /// The group of the last shape.
    last: usize,
    /// The highest position, coordinates and normal that a shape uses, and that shape's line.
    highest: [(u32, usize); 3],
    /// The first line of each kind of thing that is passed over.
    short_shape: Option<usize>,
    curve: Option<usize>,
    garbled_name: Option<usize>,
}

pub(super) fn parse(text: &str, builder: &mut Builder) -> Read<Obj> {
    let (mut parser, mut all) = (Parser::default(), statements(text).peekable());
    let lines = text.bytes().filter(|&it| it == b'\n').count() + 1;
    while let Some(statement) = all.next() {
        builder.note_parsed((statement.line as f32 / lines as f32).min(1.0))?;
        let may_be_cut = all.peek().is_none() && !text.ends_with(['\n', '\r']);
        let read = parser.statement(&statement, may_be_cut);
        read.map_err(|cause| format!("line {}: {cause}", statement.line))?;
    }
    parser.check_indices()?;
    if parser.obj.groups.is_empty() {
        parser.make_point_cloud(text, builder)?;
    }
    for (line, cause) in [
        (parser.short_shape, "a face or line with too few corners is left out".into()),
        (parser.curve, "curves and surfaces are left out; export them as faces".into()),
        (parser.garbled_name, format!("a name is garbled: {}", text::WrongEncoding)),
    ] {
        if let Some(line) = line {
            builder.warn(format_args!("line {line}: {cause}"));
        }
    }
    Ok(parser.obj)
}

fn incomplete<T>(keyword: &str) -> Read<T> {
    Err(format!("`{keyword}` is incomplete; the file may be cut off").into())
}

impl Parser {
    fn statement(&mut self, statement: &Statement, may_be_cut: bool) -> Read<()> {
        let (line, keyword, rest) = (statement.line, statement.keyword, &*statement.rest);
        let obj = &mut self.obj;
        match keyword {
            "v" => {
                let ([x, y, z, r, g, b], count @ 3..) = numbers(rest)? else {
                    return incomplete(keyword);
                };
                if count == 6 {
                    obj.colors.resize(obj.positions.len(), None);
                    obj.colors
                        .push(Some(DVec3::new(r, g, b).as_vec3()).filter(|it| it.is_finite()));
                }
                obj.positions.push(DVec3::new(x, y, z));
            }
            "vt" => {
                let ([u, v], 1..) = numbers(rest)? else { return incomplete(keyword) };
                let uv = Vec2::new(u as f32, v as f32);
                obj.uvs.push(if uv.is_finite() { uv } else { Vec2::ZERO });
            }
            "vn" => {
                let (normal, 3) = numbers(rest)? else { return incomplete(keyword) };
                obj.normals.push(DVec3::from_array(normal).normalize_or_zero().as_vec3());
            }
            "f" => self.shape(statement, Topology::Triangles, may_be_cut)?,
            "l" => self.shape(statement, Topology::Lines, may_be_cut)?,
            "p" => self.shape(statement, Topology::Points, may_be_cut)?,
            "o" | "g" => {
                self.garbled_name = self.garbled_name.or(text::check(rest).err().map(|_| line));
                self.state.name = rest.into();
            }
            "usemtl" => {
                self.state.material = (!rest.is_empty()).then(|| rest.into());
                self.material_line = line;
            }
            "s" => {
                let group = words(rest).next().unwrap_or("off");
                self.state.smoothing = group.parse().unwrap_or(u32::from(group == "on"));
            }
            "mtllib" => obj.libraries.push((line, rest.into())),
            "curv" | "surf" => self.curve = self.curve.or(Some(line)),
            // A keyword that runs into a byte of another encoding must not pass for an unknown one.
            _ => {
                let start = keyword.split([char::REPLACEMENT_CHARACTER, '\0']).next();
                if matches!(start, Some("v" | "vt" | "vn" | "f" | "l" | "usemtl" | "mtllib")) {
                    text::check(keyword)?;
                }
            }
        }
        Ok(())
    }

    fn shape(&mut self, statement: &Statement, topology: Topology, may_be_cut: bool) -> Read<()> {
        let corners = words(&statement.rest).map(|word| self.corner(word, statement.line));
        let corners = corners.collect::<Read<Vec<_>>>()?;
        let has = |corner: &Corner| corner.map(|number| number > 0);
        let is_short = corners.len() < topology.corners();
        if may_be_cut && (is_short || corners.first().map(has) != corners.last().map(has)) {
            return incomplete(statement.keyword);
        }
        if is_short {
            self.short_shape = self.short_shape.or(Some(statement.line));
            return Ok(());
        }
        let lacks_normal = |corner| self.obj.normal(corner).is_none();
        let needs_normals = topology == Topology::Triangles && corners.iter().any(lacks_normal);
        let group = self.group(topology, if needs_normals { self.state.smoothing } else { 0 });
        if topology == Topology::Triangles {
            group.faces.push(corners.len() as u32);
            group.corners.extend(corners);
        } else {
            group.corners.extend(corners.windows(topology.corners()).flatten());
        }
        Ok(())
    }

    fn corner(&mut self, word: &str, line: usize) -> Read<Corner> {
        let wrong = || match text::check(word) {
            Ok(_) => format!("{word:.40} is not a corner of a face"),
            Err(cause) => cause.to_string(),
        };
        let (mut corner, counts) = ([0; 3], self.obj.counts());
        for (kind, part) in word.split('/').enumerate().filter(|(_, part)| !part.is_empty()) {
            let written = i64::from(part.parse::<i32>().map_err(|_| wrong())?);
            let count = *counts.get(kind).ok_or_else(wrong)? as i64;
            if written < -count {
                return Err(format!("{written} counts back past the start of the file").into());
            }
            corner[kind] = if written < 0 { count + 1 + written } else { written } as u32;
            if corner[kind] > self.highest[kind].0 {
                self.highest[kind] = (corner[kind], line);
            }
        }
        if corner[0] == 0 { Err(wrong().into()) } else { Ok(corner) }
    }

    /// The group of shapes like the next one.
    fn group(&mut self, topology: Topology, smoothing: u32) -> &mut Group {
        let (state, groups) =
            (State { topology, smoothing, ..self.state.clone() }, &mut self.obj.groups);
        if groups.get(self.last).is_none_or(|last| last.state != state) {
            self.last = *self.numbers.entry(state.clone()).or_insert_with(|| {
                let material_line = self.material_line;
                groups.push(Group { state, material_line, corners: Vec::new(), faces: Vec::new() });
                groups.len() - 1
            });
        }
        &mut groups[self.last]
    }

    /// Checked last, since a face may come before its vertices.
    fn check_indices(&self) -> Read<()> {
        let kinds = ["vertex", "texture coordinate", "normal"].into_iter();
        for ((kind, count), (used, line)) in kinds.zip(self.obj.counts()).zip(self.highest) {
            // Exporters that are told to leave out normals or coordinates may still number them.
            if used as usize > count && (count > 0 || kind == "vertex") {
                return Err(
                    format!("line {line}: there is no {kind} {used}; there are {count}").into()
                );
            }
        }
        Ok(())
    }

    /// Scanners write vertices and nothing else. So does a download that stops before the faces.
    fn make_point_cloud(&mut self, text: &str, builder: &mut Builder) -> Read<()> {
        let numbered = self.obj.positions.iter().zip(1..);
        // A scanner writes NaN where it saw nothing.
        let points = numbered.filter(|(it, _)| it.is_finite()).map(|(_, number)| [number, 0, 0]);
        let points = Vec::from_iter(points);
        if let Some(line) = self.curve {
            return Err(format!(
                "line {line}: curves and surfaces are not read; export them as faces"
            )
            .into());
        }
        if points.is_empty() && text.contains('\0') {
            return Err(format!("it is not a model, or from line 1 {}", text::WrongEncoding).into());
        }
        if points.is_empty() || !self.obj.uvs.is_empty() {
            return Err("it has no faces, lines or points: it is cut off, or is not a model".into());
        }
        if !self.obj.libraries.is_empty() {
            builder.warn("it has no faces, so its vertices are shown as points; it may be cut off");
        }
        self.group(Topology::Points, 0).corners = points;
        Ok(())
    }
}

impl Obj {
    fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    pub fn position(&self, corner: &Corner) -> DVec3 {
        self.positions[corner[0] as usize - 1]
    }

    pub fn color(&self, corner: &Corner) -> Option<Vec3> {
        *self.colors.get(corner[0] as usize - 1)?
    }

    pub fn uv(&self, corner: &Corner) -> Option<Vec2> {
        self.uvs.get((corner[1] as usize).checked_sub(1)?).copied()
    }

    /// Exporters write 0 or NaN for the normal of a face that has no area.
    pub fn normal(&self, corner: &Corner) -> Option<Vec3> {
        self.normals
            .get((corner[2] as usize).checked_sub(1)?)
            .copied()
            .filter(|&it| it != Vec3::ZERO)
    }
}
