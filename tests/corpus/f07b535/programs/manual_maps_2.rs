use twinframe::prelude::*;
use twinframe::MapProperty;

/// Takes the coin at a point, if there is one, and gives its worth.
fn collect(map: &mut TileMap, point: [f32; 2]) -> twinframe::Result<f32> {
    let level = map.data();
    let (layer, cell) = (level.find_layer("items")?, level.grid.cell_at(point));
    let coin = level.tile(layer, cell).and_then(|tile| level.tile_info(tile)).filter(|it| it.class == "coin");
    let Some(coin) = coin else { return Ok(0.0) };
    let worth = coin.properties.get("worth").and_then(MapProperty::as_number).unwrap_or(1.0);
    map.set_tile(layer, cell, None)?;
    Ok(worth)
}
