//! Imports, names and decorations: that each is on the kind of thing that it is for.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};
use rustc_hash::FxHashSet;

use super::definitions::{Definitions, Type};
use super::interface::{Decorations, check_built_in_type};
use super::rules::{Checked, Rule, check_each, require, word, word_at};

const WRONG_TARGET: &str = "its target cannot have this decoration";

/// Gives `None` if the module has decoration groups, which are not followed here.
pub(super) fn check(module: &Module, all: &Definitions) -> Checked<Option<Decorations>> {
    let mut decorations = Decorations::default();
    let mut add = |key: (_, _, Decoration), values: &[Operand]| {
        let value = match values {
            [Operand::LiteralBit32(value)] => *value,
            [Operand::BuiltIn(built_in)] => *built_in as u32,
            _ => 0,
        };
        let agrees = *decorations.entry(key).or_insert(value) == value;
        require(agrees || key.2 != Decoration::Location, "its target has another location")
    };
    check_each(module.all_inst_iter(), |instruction| {
        match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::ExtInstImport, [Operand::LiteralString(name)]) => {
                let is_known = rspirv::grammar::ext_inst_table(name).is_some();
                require(is_known || name.starts_with("NonSemantic."), "there is no such set")
            }
            (Op::Line, [file, ..]) => {
                require(all.opcode(word(file)?)? == Op::String, "its file is not a string")
            }
            (Op::MemberName, _) => member_type(instruction, all).map(drop),
            (Op::GroupDecorate | Op::GroupMemberDecorate, [group, ..]) => {
                require(all.opcode(word(group)?)? == Op::DecorationGroup, "it names no group")
            }
            (Op::Decorate, [target, Operand::Decoration(decoration), values @ ..]) => {
                check_target(target, *decoration, values, all)?;
                add((word(target)?, None, *decoration), values)
            }
            (
                Op::MemberDecorate,
                [target, member, Operand::Decoration(decoration), values @ ..],
            ) => {
                require(is_for_members(*decoration), WRONG_TARGET)?;
                check_built_in(values, member_type(instruction, all)?, all)?;
                add((word(target)?, Some(word(member)?), *decoration), values)
            }
            _ => Ok(()),
        }
    })?;
    if module.annotations.iter().any(|it| it.class.opcode == Op::DecorationGroup) {
        return Ok(None);
    }
    check_explicit_layout(module, &decorations, all)?;
    Ok(Some(decorations))
}

/// The type of the member that an instruction's first two operands name.
fn member_type(instruction: &Instruction, all: &Definitions) -> Rule<Word> {
    let target = word_at(instruction, 0)?;
    require(all.opcode(target)? == Op::TypeStruct, "its target is not a struct")?;
    all.part(target, Some(word_at(instruction, 1)?))
}

fn is_for_members(decoration: Decoration) -> bool {
    use Decoration::*;
    !matches!(
        decoration,
        SpecId | Block | BufferBlock | ArrayStride | Binding | DescriptorSet | Index
    )
}

fn check_target(
    target: &Operand,
    decoration: Decoration,
    values: &[Operand],
    all: &Definitions,
) -> Rule {
    use Decoration::*;
    let op = all.opcode(word(target)?)?;
    let targets: &[Op] = match decoration {
        _ if op == Op::DecorationGroup => return Ok(()),
        SpecId => &[Op::SpecConstant, Op::SpecConstantTrue, Op::SpecConstantFalse],
        Block | BufferBlock | GLSLShared | GLSLPacked => &[Op::TypeStruct],
        ArrayStride => &[Op::TypeArray, Op::TypeRuntimeArray, Op::TypePointer],
        RowMajor | ColMajor | MatrixStride => &[],
        BuiltIn | Location | Index | Binding | DescriptorSet | Invariant => &[Op::Variable],
        Component | Flat | NoPerspective | Centroid | Restrict | Aliased | Volatile | Coherent
        | NonWritable | NonReadable => &[Op::Variable, Op::FunctionParameter],
        _ => return Ok(()),
    };
    // The size of a work group is a constant.
    let is_built_in_constant = decoration == BuiltIn && op.is_constant();
    require(targets.contains(&op) || is_built_in_constant, WRONG_TARGET)?;
    all.pointer(target).map_or(Ok(()), |(_, pointee)| check_built_in(values, pointee, all))
}

fn check_built_in(values: &[Operand], of_type: Word, all: &Definitions) -> Rule {
    match values {
        [Operand::BuiltIn(built_in)] => check_built_in_type(*built_in, of_type, all),
        _ => Ok(()),
    }
}

/// What is in a buffer must say where each of its members and elements is. Every
/// layout of Vulkan's puts them at multiples of 4 bytes.
fn check_explicit_layout(module: &Module, decorations: &Decorations, all: &Definitions) -> Checked {
    // Types come after their parts, so one pass finds all that are laid out.
    let mut laid_out = FxHashSet::default();
    check_each(&module.types_global_values, |declaration| {
        let Some(id) = declaration.result_id else { return Ok(()) };
        let has = |member, decoration| {
            decorations.get(&(id, member, decoration)).is_some_and(|bytes| bytes % 4 == 0)
        };
        let is_laid_out = match all.types.get(&id) {
            Some(Type::Array(element, _)) => {
                laid_out.contains(element) && has(None, Decoration::ArrayStride)
            }
            Some(Type::Struct(members)) => {
                let mut members = members.iter().filter_map(Operand::id_ref_any).zip(0..);
                members.all(|(it, index)| {
                    laid_out.contains(&it) && has(Some(index), Decoration::Offset)
                })
            }
            _ => true,
        };
        laid_out.extend(is_laid_out.then_some(id));

        let variable = all.pointer(&Operand::IdRef(id)).ok();
        let Some((StorageClass::Uniform | StorageClass::StorageBuffer, mut block)) = variable
        else {
            return Ok(());
        };
        // An array of blocks is several buffers.
        if let Type::Array(element, _) = all.as_type(block)? {
            block = element;
        }
        let is_block = [Decoration::Block, Decoration::BufferBlock].map(|it| (block, None, it));
        let is_block = is_block.iter().any(|it| decorations.contains_key(it));
        require(
            !is_block || laid_out.contains(&block),
            "an offset or a stride is missing or misaligned",
        )
    })
}
