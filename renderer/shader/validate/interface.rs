//! Vulkan's rules for a shader's inputs and outputs: its built-ins, and its locations.

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::definitions::{BOOL, Definitions, FLOAT, INTEGER, Scalar, Shape, Type};
use super::rules::{Rule, require};

/// The built-ins from this number on belong to extensions, whose rules are not known here.
const FIRST_OF_EXTENSIONS: u32 = 4096;

/// In place of a vector's length: an array of scalars.
const ARRAY: u32 = 0;

/// The scalars and the length of a built-in's type.
fn built_in_type(built_in: BuiltIn) -> Option<(&'static [Scalar], u32)> {
    use BuiltIn::*;
    Some(match built_in {
        Position | FragCoord => (FLOAT, 4),
        PointCoord => (FLOAT, 2),
        PointSize | FragDepth => (FLOAT, 1),
        ClipDistance | CullDistance => (FLOAT, ARRAY),
        VertexIndex | InstanceIndex | LocalInvocationIndex => (INTEGER, 1),
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => (INTEGER, 3),
        SampleMask => (INTEGER, ARRAY),
        FrontFacing | HelperInvocation => (BOOL, 1),
        _ => return None,
    })
}

/// Those that need no other capability.
fn built_ins_of(stage: ExecutionModel, class: StorageClass) -> &'static [BuiltIn] {
    use BuiltIn::*;
    match (stage, class) {
        (ExecutionModel::Vertex, StorageClass::Input) => &[VertexIndex, InstanceIndex],
        (ExecutionModel::Vertex, StorageClass::Output) => &[Position, PointSize],
        (ExecutionModel::GLCompute, StorageClass::Input) => &[
            NumWorkgroups,
            WorkgroupId,
            LocalInvocationId,
            GlobalInvocationId,
            LocalInvocationIndex,
        ],
        (ExecutionModel::GLCompute, _) => &[],
        (_, StorageClass::Input) => {
            &[FragCoord, PointCoord, FrontFacing, HelperInvocation, SampleMask]
        }
        (_, StorageClass::Output) => &[FragDepth, SampleMask],
        _ => &[],
    }
}

pub(super) fn check_built_in_type(built_in: BuiltIn, of_type: Word, all: &Definitions) -> Rule {
    let Some((scalars, length)) = built_in_type(built_in) else { return Ok(()) };
    let (shape, rows) = match all.as_type(of_type)? {
        Type::Array(element, _) if length == ARRAY => (all.shape(element), 1),
        _ => (all.shape(of_type), length),
    };
    let fits = |it: Shape| scalars.contains(&it.scalar) && (it.rows, it.columns) == (rows, 1);
    require(shape.is_some_and(fits), "the built-in has the wrong type")
}

/// A variable that the entry point lists. `is_used` says whether its code names it.
pub(super) fn check_variable(
    (variable, is_used): (Word, bool),
    stage: ExecutionModel,
    decorations: &Decorations,
    all: &Definitions,
) -> Rule {
    let (class, of_type) = all.pointer(&Operand::IdRef(variable))?;
    let own = |decoration| decorations.get(&(variable, None, decoration)).copied();
    if let Some(built_in) = own(Decoration::BuiltIn) {
        let is_there = built_ins_of(stage, class).iter().any(|&it| it as u32 == built_in);
        return require(
            is_there || !is_used || built_in >= FIRST_OF_EXTENSIONS,
            "its stage has no such built-in",
        );
    } else if !matches!(class, StorageClass::Input | StorageClass::Output) {
        return Ok(());
    }

    require(stage != ExecutionModel::GLCompute, "a compute shader has no inputs or outputs")?;
    let first_member_has = |decoration| decorations.contains_key(&(of_type, Some(0), decoration));
    require(
        own(Decoration::Location).is_some()
            || first_member_has(Decoration::Location)
            || first_member_has(Decoration::BuiltIn),
        "an input or an output must have a location",
    )?;
    let element = match all.as_type(of_type)? {
        Type::Array(element, _) => element,
        _ => of_type,
    };
    let (first, rows) = (own(Decoration::Component), all.shape(element).map_or(1, |it| it.rows));
    require(first.unwrap_or(0) <= 4 - rows, "its components run past the end of its location")
}

/// By target, and the member of that struct if any. The value is 0 for one that takes no number.
pub(super) type Decorations = FxHashMap<(Word, Option<u32>, Decoration), u32>;
