//! Puts the lamps that are in sight, and their clusters, in the frame's data.

use super::clusters::Clusters;
use super::constants::{LightingConstants, part};
use super::frustum::Frustum;
use super::lamp::{Lamp, LampRecord};
use super::settings::{Shadows, reported};
use super::shadow_maps::ShadowMaps;
use crate::{DrawError, Frame, limits};

#[derive(Debug, Default)]
pub(super) struct LampData {
    /// Those that lamps have ever needed. They stay, so that pipelines do not change as lamps come and go.
    parts: u8,
    records: Vec<LampRecord>,
    clusters: Clusters,
}

impl LampData {
    /// Returns the parts of the lighting that they need.
    #[track_caller]
    pub fn write(
        &mut self,
        frame: &mut Frame,
        (lamps, frustum): (&[Lamp], &Frustum),
        (maps, shadows): (&mut ShadowMaps, &Shadows),
        constants: &mut LightingConstants,
    ) -> u8 {
        if lamps.is_empty() && self.parts == 0 {
            return 0;
        } else if lamps.len() > limits::MAX_LAMPS {
            frame.report_error(DrawError::TooManyLamps);
        }
        self.records.clear();
        self.clusters.clear();
        self.parts |= part::LAMPS;
        for (lamp, index) in lamps.iter().take(limits::MAX_LAMPS).zip(0..) {
            let record = lamp.record().map_err(|cause| match cause {
                DrawError::Lighting(rule) => DrawError::Lamp(index, rule),
                other => other,
            });
            let Some(mut record) = reported(frame, Some(record)) else { continue };
            self.parts |= part::LAMP_SHADOWS * u8::from(lamp.has_shadows);
            if self.clusters.add(lamp.bounds(), frustum) {
                let map = lamp.has_shadows.then(|| maps.add_lamp(lamp, shadows));
                record.shadow_map = reported(frame, map).unwrap_or_default();
                self.records.push(record);
            }
        }
        constants.lamp_map_size = shadows.lamp_size as f32;
        constants.first_lamp = frame.add_data(&self.records[..]);
        constants.first_cluster = frame.add_data(self.clusters.build(constants));
        // The frame had no room, and has said so. Every depth is then in front of the first slice.
        if constants.first_lamp == 0 || constants.first_cluster == 0 {
            (constants.slice_scale, constants.slice_bias) = (0.0, -1.0);
        }
        self.parts
    }

    pub fn bytes(&self) -> usize {
        self.clusters.bytes() + size_of::<LampRecord>() * self.records.capacity()
    }
}
