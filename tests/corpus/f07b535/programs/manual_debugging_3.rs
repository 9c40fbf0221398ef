fn statements() -> impl Sized {
use twinframe::prelude::*;
fn update(ctx: &mut Context) {
let _span = ctx.timeline().span("pathfinding");
}
}
