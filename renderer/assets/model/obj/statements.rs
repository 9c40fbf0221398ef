//! Rewrites OBJ text into the plain form that tobj reads correctly.
//!
//! tobj takes a polyline for a polygon, misplaces normals and colours that only some vertices have,
//! ignores smoothing, and gives no line for an error. So each statement is checked here, and faces
//! are sorted into groups that are alike in every way.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Read;
use crate::renderer::data::Topology;

#[derive(Default)]
pub(super) struct Tidied {
    /// Its groups are named by their index in `groups`.
    pub text: String,
    pub groups: Vec<Group>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Group {
    pub name: String,
    pub material: Option<String>,
    pub topology: Topology,
    /// The smoothing group of faces that have no normals, or 0.
    pub smoothing: u32,
    /// Whether its corners have texture coordinates, and normals.
    has: [bool; 2],
}

#[derive(Default)]
struct Tidier {
    out: Tidied,
    /// The faces come last, so that they may use any vertex.
    faces: String,
    numbers: FxHashMap<Group, usize>,
    /// What the statements so far have set, and the group of the last face.
    current: Group,
    last: Option<Group>,
    /// The positions, texture coordinates and normals so far.
    counts: [i64; 3],
    /// The highest of each that a face uses, and that face's line.
    highest: [(i64, usize); 3],
}

/// Each statement's line, keyword and the rest, however its lines end and continue.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (usize, &str, String)> {
    let mut lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    std::iter::from_fn(move || {
        let (line, number) = lines.find(|(line, _)| !line.is_empty() && !line.starts_with('#'))?;
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let mut rest = rest.trim_start().to_owned();
        while rest.ends_with('\\') {
            rest.pop();
            rest = rest + " " + lines.next().map_or("", |(line, _)| line);
        }
        Some((number, keyword, rest))
    })
}

/// The numbers of a statement, up to any comment.
pub(super) fn numbers(rest: &str) -> Read<Vec<f32>> {
    words(rest)
        .map(|word| word.parse().map_err(|_| format!("{word:.40} is not a number").into()))
        .collect()
}

fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split('#').next().unwrap_or("").split_whitespace()
}

pub(super) fn tidy(text: &str) -> Read<Tidied> {
    let mut tidier = Tidier::default();
    for (line, keyword, rest) in statements(text) {
        tidier.statement(line, keyword, rest).map_err(|cause| format!("line {line}: {cause}"))?;
    }
    let Tidier { mut out, faces, counts, highest, .. } = tidier;
    let kinds = ["vertex", "texture coordinate", "normal"];
    for (kind, (count, (used, line))) in kinds.iter().zip(counts.into_iter().zip(highest)) {
        // Exporters that are told to leave out normals or coordinates may still number them.
        if used > count && (count > 0 || *kind == kinds[0]) {
            return Err(format!("line {line}: there is no {kind} {used}; there are {count}").into());
        }
    }
    out.text += &faces;
    Ok(out)
}

impl Tidier {
    fn statement(&mut self, line: usize, keyword: &str, rest: String) -> Read<()> {
        let incomplete = || format!("`{keyword}` is incomplete; the file may be cut off").into();
        let text = &mut self.out.text;
        match keyword {
            "v" => {
                let numbers = numbers(&rest)?;
                let (&[x, y, z], more) = numbers.split_first_chunk().ok_or_else(incomplete)?;
                let color = more.first_chunk().copied().unwrap_or([1.0; 3]);
                let is_in_bytes = color.iter().any(|&channel| channel >= 2.0);
                let [r, g, b] = color.map(|it| if is_in_bytes { it / 255.0 } else { it });
                writeln!(text, "v {x} {y} {z} {r} {g} {b}")?;
                self.counts[0] += 1;
            }
            "vt" => {
                let numbers = numbers(&rest)?;
                let u = numbers.first().ok_or_else(incomplete)?;
                writeln!(text, "vt {u} {}", numbers.get(1).unwrap_or(&0.0))?;
                self.counts[1] += 1;
            }
            "vn" => {
                let &[x, y, z] = numbers(&rest)?.first_chunk().ok_or_else(incomplete)?;
                writeln!(text, "vn {x} {y} {z}")?;
                self.counts[2] += 1;
            }
            "f" | "l" | "p" => {
                let corners: Vec<_> =
                    words(&rest).map(|it| self.corner(it, line)).collect::<Read<_>>()?;
                let (topology, each) = match keyword {
                    "f" => (Topology::Triangles, corners.len().max(3)),
                    "l" => (Topology::Lines, 2),
                    _ => (Topology::Points, 1),
                };
                let has = |corner: &[i64; 3]| [corner[1] > 0, corner[2] > 0];
                if corners.len() < each || corners.iter().any(|it| has(it) != has(&corners[0])) {
                    return Err(incomplete());
                }
                self.enter_group(topology, has(&corners[0]))?;
                corners.windows(each).try_for_each(|shape| self.shape(shape))?;
            }
            "o" | "g" => self.current.name = rest,
            "usemtl" => self.current.material = Some(rest).filter(|name| !name.is_empty()),
            "s" => self.current.smoothing = rest.parse().unwrap_or(u32::from(rest == "on")),
            "mtllib" => self.out.libraries.push(rest),
            _ => {}
        }
        Ok(())
    }

    /// The numbers of a corner's position, coordinates and normal, from 1. A missing one is 0.
    fn corner(&mut self, word: &str, line: usize) -> Read<[i64; 3]> {
        let wrong = || format!("{word:.40} is not a corner of a face");
        let mut corner = [0; 3];
        for (kind, part) in word.split('/').enumerate().filter(|(_, part)| !part.is_empty()) {
            let written = i64::from(part.parse::<i32>().map_err(|_| wrong())?);
            let count = self.counts.get(kind).ok_or_else(wrong)?;
            corner[kind] = if written < 0 { count + 1 + written } else { written };
            if corner[kind] < 1 && written != 0 {
                return Err(format!("{written} counts back past the start of the file").into());
            }
            if corner[kind] > self.highest[kind].0 {
                self.highest[kind] = (corner[kind], line);
            }
        }
        if corner[0] == 0 { Err(wrong().into()) } else { Ok(corner) }
    }

    fn enter_group(&mut self, topology: Topology, has: [bool; 2]) -> Read<()> {
        let needs_normals = topology == Topology::Triangles && (!has[1] || self.counts[2] == 0);
        let smoothing = if needs_normals { self.current.smoothing } else { 0 };
        let group = Group { topology, smoothing, has, ..self.current.clone() };
        if self.last.as_ref() != Some(&group) {
            let number = *self.numbers.entry(group.clone()).or_insert_with(|| {
                self.out.groups.push(group.clone());
                self.out.groups.len() - 1
            });
            writeln!(self.faces, "g {number}")?;
            self.last = Some(group);
        }
        Ok(())
    }

    fn shape(&mut self, corners: &[[i64; 3]]) -> std::fmt::Result {
        self.faces += "f";
        for &[position, coordinates, normal] in corners {
            match (coordinates, normal) {
                (0, 0) => write!(self.faces, " {position}"),
                (_, 0) => write!(self.faces, " {position}/{coordinates}"),
                (0, _) => write!(self.faces, " {position}//{normal}"),
                _ => write!(self.faces, " {position}/{coordinates}/{normal}"),
            }?;
        }
        writeln!(self.faces)
    }
}
