//! Dispatches, copies and read-backs, as a snapshot holds them.

use std::fmt::Debug;
use std::ops::Range;

use bytemuck::Pod;
use crossbeam_channel::Sender;

use crate::renderer::math::{Filter, Region};
use crate::renderer::resources::{Buffer, Texture};

#[derive(Debug)]
pub(crate) struct FramePass {
    /// The one that was taking calls. A dispatch has its camera, its lights and its inputs.
    pub view: u32,
    pub work: Work,
}

#[derive(Debug)]
pub(crate) enum Work {
    /// The effect is one of those of the snapshot's draws.
    Dispatch {
        effect: u32,
        groups: Workgroups,
    },
    /// Of every layer of the largest level. With a filter it is a blit.
    CopyTexture {
        from: (Texture, Region),
        to: (Texture, Region),
        filter: Option<Filter>,
    },
    GenerateMipmaps(Texture),
    CopyBuffer {
        from: (Buffer, Range<usize>),
        to: (Buffer, usize),
    },
    FillBuffer {
        to: (Buffer, Range<usize>),
        value: u32,
    },
}

#[derive(Debug)]
pub(crate) enum Workgroups {
    Direct([u32; 3]),
    /// At this offset.
    Indirect(Buffer, usize),
}

/// The GPU's time for a view, a dispatch or a copy, from [`Frame::read_pass_times`](crate::Frame::read_pass_times).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// Such as `view 1: shadows` or `dispatch 0: move`, with the label of its target or its effect.
    pub name: String,
    /// From its start to its end.
    pub seconds: f64,
}

/// The render thread's end of a read-back of bytes, as whatever type was asked for.
pub(crate) trait ByteRequest: Debug + Send + Sync {
    fn deliver(&self, bytes: &[u8]);
}

impl<T: Pod + Send> ByteRequest for Sender<Vec<T>> {
    fn deliver(&self, bytes: &[u8]) {
        self.try_send(bytemuck::pod_collect_to_vec(bytes)).ok();
    }
}
