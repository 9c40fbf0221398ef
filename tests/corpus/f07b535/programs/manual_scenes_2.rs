use twinframe::prelude::*;

fn tree([fine, coarse]: [MeshData; 2]) -> twinframe::Result<MeshData> {
    fine.add_level_of_detail(&coarse, 100.0)?.add_level_of_detail(&MeshData::empty::<ModelVertex>()?, 3.0)
}
