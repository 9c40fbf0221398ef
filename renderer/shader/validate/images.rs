//! Sampler, fetching and querying images.

use std::ops::RangeInclusive;

use rspirv::dr::Operand;
use rspirv::spirv::{Dim, ImageOperands as Extra, Op, Word};

use super::definitions::{Definitions, FLOAT, INTEGER, Image, Scalar, Shape, Type};
use super::rules::{Rule, WRONG_OPERAND, WRONG_RESULT, require, word};

pub(super) const OPCODES: RangeInclusive<u32> =
    Op::SampledImage as u32..=Op::ImageQuerySamples as u32;

/// How an instruction reads texels.
#[derive(Clone, Copy, PartialEq)]
enum Read {
    ImplicitLod,
    ExplicitLod,
    Fetch,
    Gather,
}

/// Its way of reading, whether it compares with a depth, and whether it is projective.
fn reading(op: Op) -> Option<(Read, bool, bool)> {
    Some(match op {
        Op::ImageSampleImplicitLod => (Read::ImplicitLod, false, false),
        Op::ImageSampleExplicitLod => (Read::ExplicitLod, false, false),
        Op::ImageSampleDrefImplicitLod => (Read::ImplicitLod, true, false),
        Op::ImageSampleDrefExplicitLod => (Read::ExplicitLod, true, false),
        Op::ImageSampleProjImplicitLod => (Read::ImplicitLod, false, true),
        Op::ImageSampleProjExplicitLod => (Read::ExplicitLod, false, true),
        Op::ImageSampleProjDrefImplicitLod => (Read::ImplicitLod, true, true),
        Op::ImageSampleProjDrefExplicitLod => (Read::ExplicitLod, true, true),
        Op::ImageFetch => (Read::Fetch, false, false),
        Op::ImageGather => (Read::Gather, false, false),
        Op::ImageDrefGather => (Read::Gather, true, false),
        _ => return None,
    })
}

/// Whether it takes derivatives, which only a fragment shader has.
pub(super) fn has_implicit_lod(op: Op) -> bool {
    op == Op::ImageQueryLod || matches!(reading(op), Some((Read::ImplicitLod, ..)))
}

impl Image {
    /// The coordinates of a point in one layer.
    fn axes(self) -> u32 {
        if matches!(self.dim, Dim::Dim3D | Dim::DimCube) { 3 } else { 2 }
    }
}

fn is_vector(shape: Option<Shape>, scalars: &[Scalar], rows: RangeInclusive<u32>) -> bool {
    shape.is_some_and(|it| {
        scalars.contains(&it.scalar) && rows.contains(&it.rows) && it.columns == 1
    })
}

/// The next operand is a scalar or a vector like this.
fn take(
    operands: &mut &[Operand],
    (scalars, rows): (&[Scalar], RangeInclusive<u32>),
    all: &Definitions,
) -> Rule {
    let shape = operands.split_off_first().and_then(|it| all.shape_of(it));
    require(is_vector(shape, scalars, rows), WRONG_OPERAND)
}

pub(super) fn check(op: Op, result: Word, operands: &[Operand], all: &Definitions) -> Rule {
    let (source, mut rest) = (all.type_of(&operands[0])?, &operands[1..]);
    let (image_type, has_sampler) = match all.as_type(source)? {
        Type::SampledImage(image) => (image, true),
        _ => (source, false),
    };
    let Type::Image(image) = all.as_type(image_type)? else { return Err(WRONG_OPERAND) };
    let needs_sampler = matches!(op, Op::Image | Op::ImageQueryLod)
        || reading(op).is_some_and(|(read, ..)| read != Read::Fetch);
    require(has_sampler == needs_sampler, WRONG_OPERAND)?;

    let gives =
        |scalars, rows| require(is_vector(all.shape(result), scalars, rows..=rows), WRONG_RESULT);
    let sides = if image.dim == Dim::Dim3D { 3 } else { 2 } + u32::from(image.is_arrayed);
    match op {
        Op::SampledImage => {
            require(all.as_type(all.type_of(&rest[0])?)? == Type::Sampler, WRONG_OPERAND)?;
            require(matches!(all.as_type(result)?, Type::SampledImage(_)), WRONG_RESULT)
        }
        Op::Image => require(result == image_type, WRONG_RESULT),
        Op::ImageQuerySizeLod => take(&mut rest, (INTEGER, 1..=1), all).and(gives(INTEGER, sides)),
        Op::ImageQuerySize => gives(INTEGER, sides),
        Op::ImageQueryLevels | Op::ImageQuerySamples => gives(INTEGER, 1),
        Op::ImageQueryLod => take(&mut rest, (FLOAT, image.axes()..=4), all).and(gives(FLOAT, 2)),
        _ => match reading(op) {
            Some(reading) => check_read(reading, image, result, rest, all),
            None => take(&mut rest, (INTEGER, 2..=4), all),
        },
    }
}

/// `rest` is the operands after the image.
fn check_read(
    (read, compares, is_projective): (Read, bool, bool),
    image: Image,
    result: Word,
    mut rest: &[Operand],
    all: &Definitions,
) -> Rule {
    let rows = if compares && read != Read::Gather { 1 } else { 4 };
    let texel = all.shape(image.sampled_type).map(|it| Shape { rows, ..it });
    require(all.shape(result) == texel, WRONG_RESULT)?;
    let suits_image = match read {
        Read::Fetch => image.dim != Dim::DimCube,
        _ if image.is_multisampled => false,
        Read::Gather => image.dim != Dim::Dim3D,
        _ => !is_projective || !image.is_arrayed && image.dim != Dim::DimCube,
    };
    require(suits_image, "it cannot read this kind of image")?;

    let (axes, coordinate) = (image.axes(), if read == Read::Fetch { INTEGER } else { FLOAT });
    take(&mut rest, (coordinate, axes + u32::from(image.is_arrayed || is_projective)..=4), all)?;
    if compares || read == Read::Gather {
        take(&mut rest, (if compares { FLOAT } else { INTEGER }, 1..=1), all)?;
    }

    let extras = rest.split_off_first().map_or(Extra::NONE, Operand::unwrap_image_operands);
    let has_level = extras.contains(Extra::LOD) != extras.contains(Extra::GRAD);
    require(has_level || read != Read::ExplicitLod, "it needs either a Lod or a Grad")?;
    require(
        extras.contains(Extra::SAMPLE) == image.is_multisampled,
        "Sample is for multisampling",
    )?;
    // In the order of their bits, as their operands are.
    for (extra, is_allowed, scalars, rows) in [
        (Extra::BIAS, read == Read::ImplicitLod, FLOAT, 1),
        (Extra::LOD, matches!(read, Read::ExplicitLod | Read::Fetch), coordinate, 1),
        (Extra::GRAD, read == Read::ExplicitLod, FLOAT, axes),
        (Extra::GRAD, read == Read::ExplicitLod, FLOAT, axes),
        (Extra::CONST_OFFSET, image.dim != Dim::DimCube, INTEGER, axes),
    ] {
        if extras.contains(extra) {
            require(is_allowed, "it has an image operand that it cannot take")?;
            let is_constant =
                |it| word(it).and_then(|id| all.opcode(id)).is_ok_and(Op::is_constant);
            let is_fixed = extra != Extra::CONST_OFFSET || rest.first().is_some_and(is_constant);
            require(is_fixed, "its offset is not constant")?;
            take(&mut rest, (scalars, rows..=rows), all)?;
        }
    }
    Ok(())
}
