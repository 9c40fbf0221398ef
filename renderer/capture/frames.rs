//! Takes one frame out of a capture of several, as a capture like any other.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::errors::{check_size, error};
use super::format::{Blob, Capture, Contents, Draw, Edit, ObjectKey, StoredFrame, TextureAt};
use super::references::List;
use super::replay_passes::region;
use super::unpack::{description, filled};
use crate::renderer::error::Result;

/// All resources as they are before one of the frames.
pub(super) struct Cursor {
    file: Arc<Contents>,
    /// It has no frames, and its scenes have no objects.
    now: Contents,
    objects: FxHashMap<u32, BTreeMap<ObjectKey, Draw>>,
    /// So many frames' edits have been made.
    applied: usize,
    /// That number when each resource last changed.
    changed_at: FxHashMap<(List, u32), usize>,
    /// Those of the blank textures that have been written to.
    filled_bytes: usize,
}

impl Capture {
    /// How many frames it has.
    pub fn frame_count(&self) -> usize {
        self.1.as_ref().map_or(1, |(file, _)| file.frames.len() - file.lead_in as usize)
    }

    /// Which of them it stands for, from 0.
    pub fn frame_number(&self) -> usize {
        self.1.as_ref().map_or(0, |(file, place)| place - file.lead_in as usize)
    }

    /// The [system time](crate::Frame::set_time) of one of its frames.
    pub fn frame_seconds(&self, number: usize) -> Option<f32> {
        let place = self.place_of(number).ok()?;
        Some(self.1.as_ref().map_or(&self.0.screen, |it| &it.0.frames[place].screen).system_seconds)
    }

    /// The same capture, standing for another of its frames, from 0.
    pub fn frame(&self, number: usize) -> Result<Self> {
        let place = self.place_of(number)?;
        match &self.1 {
            Some((file, own)) if *own != place => Cursor::new(file).capture(place)?.checked(),
            _ => Ok(self.clone()),
        }
    }

    /// Among the file's frames.
    pub(super) fn place_of(&self, number: usize) -> Result<usize> {
        match self.frame_count() {
            count if number < count => {
                Ok(number + self.1.as_ref().map_or(0, |it| it.0.lead_in as usize))
            }
            count => Err(error(format!(
                "there is no frame {number}: the capture has frames 0 to {}",
                count - 1
            ))),
        }
    }

    /// The file's references must have been checked.
    pub(super) fn last_of(file: Arc<Contents>) -> Result<Self> {
        if file.lead_in as usize >= file.frames.len() {
            return Err(error("it has no frame"));
        }
        Cursor::new(&file).capture(file.frames.len() - 1)
    }
}

impl Cursor {
    pub fn new(file: &Arc<Contents>) -> Self {
        let Contents {
            lines,
            vertex_types,
            shaders,
            tables,
            textures,
            meshes,
            effects,
            materials,
            queues,
            buffers,
            ..
        } = &**file;
        let now = Contents {
            lines: lines.clone(),
            vertex_types: vertex_types.clone(),
            shaders: shaders.clone(),
            tables: tables.clone(),
            textures: textures.clone(),
            meshes: meshes.clone(),
            effects: effects.clone(),
            materials: materials.clone(),
            queues: queues.clone(),
            buffers: buffers.clone(),
            ..Contents::default()
        };
        let (objects, applied, changed_at, filled_bytes) = <_>::default();
        Self { file: file.clone(), now, objects, applied, changed_at, filled_bytes }
    }

    /// The first frame that it can still give.
    pub fn place(&self) -> usize {
        self.applied.saturating_sub(1)
    }

    /// Goes on to a frame, and gives it with only the resources that it uses.
    pub fn capture(&mut self, place: usize) -> Result<Capture> {
        let file = self.file.clone();
        for frame in &file.frames[self.applied..place + 1] {
            self.applied += 1;
            frame.edits.iter().try_for_each(|edit| self.apply(edit))?;
        }
        let mut contents = self.extract(&file.frames[place]);
        contents.check_lists()?;
        contents.normalize()?;
        Ok(Capture(Arc::new(contents), Some((file, place))))
    }

    /// Gives a target or a buffer what the current frame has left in it.
    pub fn set_contents(&mut self, (list, number): (List, u32), bytes: Blob) {
        match list {
            List::Texture => self.now.textures[number as usize].texels = Some(bytes),
            _ => self.now.buffers[number as usize].bytes = bytes,
        }
        self.changed_at.insert((list, number), self.applied + 1);
    }

    fn apply(&mut self, edit: &Edit) -> Result<()> {
        let changed = match *edit {
            Edit::Mesh { mesh, ref new } => {
                self.now.meshes[mesh as usize] = (**new).clone();
                (List::Mesh, mesh)
            }
            Edit::Effect { effect, ref new } => {
                self.now.effects[effect as usize] = (**new).clone();
                (List::Effect, effect)
            }
            Edit::Texture { to, level, layer, ref texels } => {
                self.write_texture(to, [level, layer], texels)?;
                (List::Texture, to.texture)
            }
            Edit::Buffer { to, ref bytes } => {
                let all = Arc::make_mut(&mut self.now.buffers[to.buffer as usize].bytes.0);
                let part =
                    all.get_mut(to.offset as usize..).and_then(|it| it.get_mut(..bytes.len()));
                part.ok_or_else(|| error("a write is outside its buffer"))?.copy_from_slice(bytes);
                (List::Buffer, to.buffer)
            }
            Edit::Objects { queue, ref changed, ref removed } => {
                let objects = self.objects.entry(queue).or_default();
                removed.iter().for_each(|key| _ = objects.remove(key));
                objects.extend(changed.iter().cloned());
                (List::Queue, queue)
            }
        };
        self.changed_at.insert(changed, self.applied);
        Ok(())
    }

    fn write_texture(
        &mut self,
        to: TextureAt,
        image @ [level, layer]: [u32; 2],
        new: &[u8],
    ) -> Result<()> {
        let texture = &mut self.now.textures[to.texture as usize];
        // A label may be long, and writes many.
        let label = texture.label.take();
        let blank = description(texture);
        texture.label = label;
        blank.shape.check(crate::renderer::error::limits::MAX_TEXTURE_SIZE)?;
        if level >= blank.shape.stored_levels || new.is_empty() {
            return Err(error("a write is outside its texture"));
        }
        blank.shape.level(level).check_write(layer, region(to.region), new)?;
        if texture.texels.is_none() {
            self.filled_bytes = self.filled_bytes.saturating_add(blank.shape.bytes());
            check_size(self.filled_bytes)?;
        }
        let texels = texture.texels.take().unwrap_or_else(|| vec![0; blank.shape.bytes()].into());
        let mut data = filled(&blank, &texels.0)?;
        drop(texels);
        data.write(image, region(to.region), new);
        texture.texels = Some(Blob(data.texels));
        Ok(())
    }

    fn extract(&self, frame: &StoredFrame) -> Contents {
        let mut all = Contents {
            file_version: self.file.file_version,
            device: self.file.device.clone(),
            screen: frame.screen.clone(),
            views: frame.views.clone(),
            data: frame.data.clone(),
            versions: vec![Vec::new(); List::COUNT],
            ..Contents::default()
        };
        // For each entry of each list: its new number, once it is known to be used.
        let mut numbers = List::ALL.map(|list| vec![None; self.now.len(list)]);
        let mark = |part: &mut Contents, numbers: &mut [Vec<Option<u32>>]| {
            part.each_reference(&mut |list, &mut number| {
                numbers[list as usize][number as usize] = Some(0)
            });
        };
        mark(&mut all, &mut numbers);

        // A list's entries name only those of the lists before it.
        macro_rules! take {
            ($($list:ident $field:ident;)+) => {$(
                let (list, mut part) = (List::$list, Contents::default());
                if list == List::Texture {
                    self.mark_wholes(&mut numbers[list as usize]);
                }
                for (old, new) in (0..).zip(&mut numbers[list as usize]).filter(|it| it.1.is_some()) {
                    *new = Some(part.$field.len() as u32);
                    part.$field.push(self.now.$field[old as usize].clone());
                    all.versions[list as usize].push((old, self.changed_at.get(&(list, old)).copied().unwrap_or(0)));
                }
                for (queue, (old, _)) in part.queues.iter_mut().zip(&all.versions[list as usize]) {
                    queue.items.draws.extend(self.objects.get(old).into_iter().flat_map(|it| it.values().cloned()));
                }
                if list != List::Texture {
                    mark(&mut part, &mut numbers);
                }
                all.$field = part.$field;
            )+};
        }
        take! {
            Queue queues; SpriteMaterial materials; Effect effects; Mesh meshes; Buffer buffers;
            Texture textures; Table tables; Shader shaders; VertexType vertex_types; Line lines;
        }
        all.each_reference(&mut |list, it| *it = numbers[list as usize][*it as usize].unwrap_or(0));
        all
    }

    fn mark_wholes(&self, numbers: &mut [Option<u32>]) {
        for (number, texture) in self.now.textures.iter().enumerate() {
            if let Some(part) = texture.part.filter(|_| numbers[number].is_some()) {
                numbers[part.texture as usize] = Some(0);
            }
        }
    }
}
