//! How two captures differ.
//!
//! The second is first renumbered so that a resource has the same number in both. Then things are
//! equal if their stored bytes are, and those that are not are compared as JSON, field by field.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::diff_terms::{name_shape, show, split_transform, term};
use super::format::{Capture, Contents, Items, Queue};
use super::references::List;

/// After this many differences in one list, the rest are only counted.
const MOST: usize = 10;

impl Capture {
    /// How `other` differs from this one, a line for each difference. Source lines and the GPU's
    /// name are not compared. A long list is cut short with a count.
    pub fn diff(&self, other: &Self) -> Vec<String> {
        let (mut a, mut b) = ((*self.0).clone(), (*other.0).clone());
        let mut diff = Diff::default();
        let lines = [&mut a, &mut b].map(Contents::take_lines);
        diff.fields("the frame", &a.screen, &b.screen);
        if fingerprint(&a.data) != fingerprint(&b.data) {
            diff.found.push("the frame: the poses, the lamps or what `add_data` was given".into());
        }

        macro_rules! lists {
            ($($list:ident $field:ident $name:expr;)+) => {$(
                let matches = diff.list(List::$list, &a.$field, &b.$field, $name);
                b.each_reference(&mut |list, it| if list == List::$list { *it = matches[*it as usize] });
            )+};
        }
        lists! {
            VertexType vertex_types |it| Some(it.name.clone());
            Shader shaders |it| Some(it.name.clone());
            Table tables |_| None;
            Texture textures |it| it.label.clone();
            Buffer buffers |it| it.label.clone();
            Mesh meshes |it| it.label.clone();
            Effect effects |it| it.label.clone();
            SpriteMaterial materials |_| None;
            Queue queues |it| it.label.clone();
        }
        let views = [a.views.len(), b.views.len()];
        for (first, second) in diff.changed_queues.clone() {
            let (name, [old, new]) =
                (diff.name(List::Queue, first as u32), [&a.queues[first], &b.queues[second]]);
            let bare =
                |it: &Queue| Queue { label: it.label.clone(), items: Items::default(), ..*it };
            diff.fields(&format!("{} {name}", new.kind()), &bare(old), &bare(new));
            let lines = [&lines[0][views[0] + first], &lines[1][views[1] + second]];
            diff.items(&format!("{} {name}", new.kind()), [&old.items, &new.items], lines);
        }
        for (number, (old, new)) in a.views.iter().zip(&b.views).enumerate() {
            let target = old
                .settings
                .targets()
                .next()
                .map(|it| format!(" (into {})", diff.name(List::Texture, it)));
            let name = format!("view {number}{}", target.unwrap_or_default());
            diff.fields(&name, &old.settings, &new.settings);
            diff.fields(&format!("{name}, scenes and frozen queues"), &old.frozen, &new.frozen);
            diff.fields(&format!("{name}, runs"), &old.runs, &new.runs);
            diff.fields(&format!("{name}, lists"), &old.lists, &new.lists);
            for (side, when) in ["before", "after"].into_iter().enumerate() {
                let passes = [&old.passes[side][..], &new.passes[side]];
                diff.sequence(&format!("{when} {name}, command"), passes, [&[], &[]]);
            }
            diff.items(&name, [&old.items, &new.items], [&lines[0][number], &lines[1][number]]);
        }
        if views[0] != views[1] {
            diff.found.push(format!("the frame: views: {} -> {}", views[0], views[1]));
        }
        diff.found
    }
}

/// Where each draw of a list came from, and each sprite.
type Origins = [Vec<Option<std::rc::Rc<str>>>; 2];

impl Contents {
    /// Takes out what is not compared. Returns the lines of each view, and then of each queue.
    fn take_lines(&mut self) -> Vec<Origins> {
        let lines: Vec<std::rc::Rc<str>> =
            self.lines.iter().map(|(file, line)| format!("{file}:{line}").into()).collect();
        let take = |line: &mut Option<u32>| Some(lines[line.take()? as usize].clone());
        let all = self
            .views
            .iter_mut()
            .map(|it| &mut it.items)
            .chain(self.queues.iter_mut().map(|it| &mut it.items));
        Vec::from_iter(all.map(|Items { draws, sprites }| {
            [
                draws.iter_mut().map(|it| take(&mut it.line)).collect(),
                sprites.iter_mut().map(|it| take(&mut it.line)).collect(),
            ]
        }))
    }
}

#[derive(Default)]
struct Diff {
    found: Vec<String>,
    /// By the numbers that both now share.
    names: FxHashMap<List, Vec<String>>,
    changed_queues: Vec<(usize, usize)>,
}

fn fingerprint(thing: &impl Serialize) -> u64 {
    let mut hasher = DefaultHasher::new();
    rmp_serde::to_vec(thing).ok().hash(&mut hasher);
    hasher.finish()
}

/// For each of `b` that has no partner yet, takes the first free one of `a` with the same key.
fn pair_up<K: Hash + Eq>(
    partners: &mut [Option<usize>],
    a: impl Iterator<Item = K>,
    b: impl Iterator<Item = K>,
) {
    let taken = rustc_hash::FxHashSet::from_iter(partners.iter().flatten().copied());
    let mut free = FxHashMap::<K, VecDeque<usize>>::default();
    a.enumerate()
        .filter(|(it, _)| !taken.contains(it))
        .for_each(|(it, key)| free.entry(key).or_default().push_back(it));
    for (partner, key) in partners.iter_mut().zip(b).filter(|(partner, _)| partner.is_none()) {
        *partner = free.get_mut(&key).and_then(VecDeque::pop_front);
    }
}

/// Those of `count` that are nobody's partner.
fn unpaired(count: usize, partners: &[Option<usize>]) -> impl Iterator<Item = usize> + use<> {
    let taken = rustc_hash::FxHashSet::from_iter(partners.iter().flatten().copied());
    (0..count).filter(move |it| !taken.contains(it))
}

impl Diff {
    fn name(&self, list: List, number: u32) -> String {
        // A part of a texture names its whole before that list has been renumbered.
        let known = self.names.get(&list).and_then(|it| it.get(number as usize));
        known.cloned().unwrap_or_else(|| format!("#{number}"))
    }

    /// Pairs things by their contents, and then by their labels. Returns `b`'s new numbers.
    fn list<T: Serialize>(
        &mut self,
        list: List,
        a: &[T],
        b: &[T],
        label: fn(&T) -> Option<String>,
    ) -> Vec<u32> {
        let mut partners = vec![None; b.len()];
        pair_up(&mut partners, a.iter().map(fingerprint), b.iter().map(fingerprint));
        let is_same = Vec::from_iter(partners.iter().map(Option::is_some));
        // A material is only a part of the sprites that have it.
        if list != List::SpriteMaterial {
            pair_up(&mut partners, a.iter().map(label), b.iter().map(label));
        }

        let name = |thing: &T, number: usize| match list {
            List::SpriteMaterial => self.describe(thing),
            _ => label(thing).map_or_else(|| format!("#{number}"), |it| format!("{it:?}")),
        };
        let mut names =
            Vec::from_iter(a.iter().zip(0..).map(|(thing, number)| name(thing, number)));
        let numbers = Vec::from_iter(partners.iter().zip(b).map(|(partner, thing)| {
            partner.unwrap_or_else(|| {
                names.push(name(thing, names.len()));
                names.len() - 1
            }) as u32
        }));
        self.names.insert(list, names);

        let kind = match list {
            List::SpriteMaterial => return numbers,
            List::VertexType => "vertex type",
            List::Table => "palette, outline or gradient",
            List::Queue => "scene or frozen queue",
            _ => &format!("{list:?}").to_lowercase(),
        };
        let mut report = Vec::new();
        for (second, &partner) in partners.iter().enumerate().filter(|&(it, _)| !is_same[it]) {
            let name = format!("{kind} {}", self.name(list, numbers[second]));
            match partner {
                Some(first) if list == List::Queue => self.changed_queues.push((first, second)),
                Some(first) => report.push(self.changes(&name, &a[first], &b[second])),
                None => report.push(format!("{name}: only in the second")),
            }
        }
        let gone = unpaired(a.len(), &partners);
        report.extend(
            gone.map(|it| format!("{kind} {}: only in the first", self.name(list, it as u32))),
        );
        self.report(kind, report.len(), report.into_iter());
        numbers
    }

    fn items(&mut self, place: &str, [a, b]: [&Items; 2], [old, new]: [&Origins; 2]) {
        self.sequence(&format!("{place}, draw"), [&a.draws, &b.draws], [&old[0], &new[0]]);
        self.sequence(&format!("{place}, sprite"), [&a.sprites, &b.sprites], [&old[1], &new[1]]);
    }

    /// Pairs items by their contents, then by their source lines, and then, if both lists are as long, by order.
    fn sequence<T: Serialize>(
        &mut self,
        kind: &str,
        [a, b]: [&[T]; 2],
        lines: [&[Option<std::rc::Rc<str>>]; 2],
    ) {
        let [old, new] = [a, b].map(|all| Vec::from_iter(all.iter().map(fingerprint)));
        if old == new {
            return;
        }
        let mut partners = vec![None; b.len()];
        pair_up(&mut partners, old.iter(), new.iter());
        let is_in_order = partners.iter().flatten().is_sorted();
        pair_up(&mut partners, lines[0].iter(), lines[1].iter());
        if a.len() == b.len() {
            pair_up(&mut partners, a.iter().map(drop), b.iter().map(drop));
        }

        let name =
            |side: usize, number: usize| match lines[side].get(number).and_then(Option::as_ref) {
                Some(line) => format!("{kind} {number} ({line})"),
                None => format!("{kind} {number}"),
            };
        let changed = partners
            .iter()
            .enumerate()
            .filter(|&(second, first)| first.is_none_or(|it| old[it] != new[second]));
        let changed = changed.map(|(second, &first)| (first, Some(second)));
        let all =
            Vec::from_iter(changed.chain(unpaired(a.len(), &partners).map(|it| (Some(it), None))));
        let report = Vec::from_iter(all.iter().take(MOST).filter_map(|&pair| {
            Some(match pair {
                (Some(first), Some(second)) => {
                    self.changes(&name(1, second), &a[first], &b[second])
                }
                (Some(first), None) => {
                    format!("{}: only in the first: {}", name(0, first), self.describe(&a[first]))
                }
                (None, second) => format!(
                    "{}: only in the second: {}",
                    name(1, second?),
                    self.describe(&b[second?])
                ),
            })
        }));
        self.report(kind, all.len(), report.into_iter());
        if !is_in_order {
            self.found.push(format!("{kind}s: their order differs"));
        }
    }

    fn report(&mut self, what: &str, count: usize, lines: impl Iterator<Item = String>) {
        self.found.extend(lines.take(MOST));
        if count > MOST {
            self.found.push(format!("{}: {} more like those", what, count - MOST));
        }
    }

    fn fields<T: Serialize>(&mut self, name: &str, a: &T, b: &T) {
        if fingerprint(a) != fingerprint(b) {
            self.found.push(self.changes(name, a, b));
        }
    }

    fn changes<T: Serialize>(&self, name: &str, a: &T, b: &T) -> String {
        let mut changes = Vec::new();
        compare("", [&self.value(a), &self.value(b)], &mut changes);
        match changes.len() {
            // JSON has no word for these.
            0 => format!("{name}: a number that is not finite, or the sign of a zero"),
            1..=6 => format!("{name}: {}", changes.join("; ")),
            count => format!("{name}: {}; and {} more", changes[..6].join("; "), count - 6),
        }
    }

    /// The resources that it names.
    fn describe(&self, thing: &impl Serialize) -> String {
        let Value::Object(fields) = self.value(thing) else { return String::new() };
        let said = fields.iter().filter_map(|(key, value)| match value {
            // The variant of an enum, such as a dispatch.
            Value::Object(_) if fields.len() == 1 => Some(format!("{key} {}", show(value))),
            Value::String(text) if key == "material" => Some(text.clone()),
            Value::String(text) => Some(format!("{} {text}", term(key))),
            Value::Bool(true) => Some(term(key)),
            Value::Array(_) if key == "clip" => Some(format!("{key} {value}")),
            _ => None,
        });
        Some(Vec::from_iter(said).join(", "))
            .filter(|it| !it.is_empty())
            .unwrap_or("no texture".into())
    }

    /// As JSON, with names in place of references.
    fn value(&self, thing: &impl Serialize) -> Value {
        let mut value = serde_json::to_string(thing)
            .and_then(|it| serde_json::from_str(&it))
            .unwrap_or_default();
        self.resolve(&mut value);
        value
    }

    fn resolve(&self, value: &mut Value) {
        if let Value::Array(parts) = value {
            parts.iter_mut().for_each(|part| self.resolve(part));
        }
        value.as_object_mut().into_iter().for_each(split_transform);
        for (key, field) in value.as_object_mut().into_iter().flatten() {
            let list = match key.as_str() {
                "vertex_type" => List::VertexType,
                "vertex_shader" | "fragment_shader" => List::Shader,
                "palette" | "remap" | "outline" | "gradient" => List::Table,
                "texture" | "mask" | "target" | "depth_target" => List::Texture,
                "buffer" => List::Buffer,
                "mesh" => List::Mesh,
                "effect" => List::Effect,
                "material" => List::SpriteMaterial,
                "queue" => List::Queue,
                _ => {
                    self.resolve(field);
                    continue;
                }
            };
            if let Some(number) = field.as_u64() {
                *field = self.name(list, number as u32).into();
            }
        }
        value.as_object_mut().into_iter().for_each(name_shape);
    }
}

fn compare(path: &str, [a, b]: [&Value; 2], changes: &mut Vec<String>) {
    match (a, b) {
        _ if a == b => {}
        (Value::Object(a), Value::Object(b)) => {
            for key in a.keys().chain(b.keys().filter(|&it| !a.contains_key(it))) {
                let both = [a, b].map(|it| it.get(key).unwrap_or(&Value::Null));
                compare(format!("{path} {}", term(key)).trim(), both, changes);
            }
        }
        // A colour, a point or a matrix is best read whole.
        (Value::Array(a), Value::Array(b))
            if a.len() == b.len() && (a.len() > 4 || !a.iter().chain(b).all(is_numbers)) =>
        {
            a.iter()
                .zip(b)
                .enumerate()
                .for_each(|(n, (a, b))| compare(&format!("{path}[{n}]"), [a, b], changes));
        }
        _ => {
            let [a, b] = [a, b].map(show);
            changes.push(format!("{path}{}{a} -> {b}", if path.is_empty() { "" } else { " " }));
        }
    }
}

fn is_numbers(value: &Value) -> bool {
    let is_number = |it: &Value| it.is_number() || it.is_null();
    value.as_array().map_or(is_number(value), |it| it.iter().all(is_number))
}
