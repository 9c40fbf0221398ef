//! The crate tiled's objects and properties, as the library's own.

use tiled::{HorizontalAlignment, ObjectData, ObjectShape, PropertyValue, VerticalAlignment};

use crate::renderer::data::{MapObject, MapProperties, MapProperty, MapShape};
use crate::renderer::math::Color;

pub(super) fn color(tiled::Color { red, green, blue, alpha }: tiled::Color) -> Color {
    Color::from_bytes([red, green, blue, alpha])
}

pub(super) fn properties(all: &tiled::Properties) -> MapProperties {
    all.iter().map(|(name, value)| (name.clone(), property(value))).collect()
}

fn property(value: &PropertyValue) -> MapProperty {
    match value {
        PropertyValue::BoolValue(it) => MapProperty::Bool(*it),
        PropertyValue::FloatValue(it) => MapProperty::Float(*it),
        PropertyValue::IntValue(it) => MapProperty::Int(*it),
        PropertyValue::ColorValue(it) => MapProperty::Color(color(*it)),
        PropertyValue::StringValue(it) => MapProperty::String(it.clone()),
        PropertyValue::FileValue(it) => MapProperty::File(it.clone()),
        PropertyValue::ObjectValue(it) => MapProperty::Object(*it),
        PropertyValue::ListValue(all) => MapProperty::List(all.iter().map(property).collect()),
        PropertyValue::ClassValue { property_type, properties: members } => {
            MapProperty::Class(property_type.clone(), properties(members))
        }
    }
}

/// One that is a tile comes out as a rectangle.
pub(super) fn object(data: &ObjectData) -> MapObject {
    let corners = |points: &[(f32, f32)]| points.iter().map(|&it| it.into()).collect();
    let (shape, size) = match data.shape {
        ObjectShape::Rect { width, height } => (MapShape::Rectangle, [width, height]),
        ObjectShape::Ellipse { width, height } => (MapShape::Ellipse, [width, height]),
        ObjectShape::Capsule { width, height } => (MapShape::Capsule, [width, height]),
        ObjectShape::Polyline { ref points } => (MapShape::Polyline(corners(points)), [0.0; 2]),
        ObjectShape::Polygon { ref points } => (MapShape::Polygon(corners(points)), [0.0; 2]),
        ObjectShape::Point(..) => (MapShape::Point, [0.0; 2]),
        ObjectShape::Text {
            ref text,
            pixel_size,
            wrap,
            color: own,
            bold,
            italic,
            underline,
            strikeout,
            halign,
            valign,
            width,
            height,
            ..
        } => {
            let across = match halign {
                HorizontalAlignment::Left | HorizontalAlignment::Justify => 0.0,
                HorizontalAlignment::Center => 0.5,
                HorizontalAlignment::Right => 1.0,
            };
            let down = match valign {
                VerticalAlignment::Top => 0.0,
                VerticalAlignment::Center => 0.5,
                VerticalAlignment::Bottom => 1.0,
            };
            let (text, size) = (text.clone(), pixel_size as f32);
            (
                MapShape::Text {
                    text,
                    size,
                    color: color(own),
                    wraps: wrap,
                    is_bold: bold,
                    is_italic: italic,
                    is_underlined: underline,
                    is_struck_through: strikeout,
                    align: [across, down],
                },
                [width, height],
            )
        }
    };
    MapObject {
        id: data.id(),
        name: data.name.clone(),
        class: data.user_type.clone(),
        properties: properties(&data.properties),
        position: [data.x, data.y],
        size,
        rotation: data.rotation.to_radians(),
        opacity: data.opacity.clamp(0.0, 1.0),
        is_visible: data.visible,
        shape,
    }
}
