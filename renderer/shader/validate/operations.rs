//! The operands and the result of an instruction in a function: memory, composites, calls and
//! branches. Arithmetic and images have files of their own.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

use super::definitions::{Definitions, Scalar, Shape, Type};
use super::rules::{Rule, WRONG_OPERAND, WRONG_RESULT, require, word, word_at};
use super::{images, signatures};

/// `returns` is the type that its function returns.
pub(super) fn check(instruction: &Instruction, returns: Word, all: &Definitions) -> Rule {
    let (op, operands) = (instruction.class.opcode, &instruction.operands[..]);
    let result = instruction.result_type.unwrap_or(0);
    let gives = |of_type| require(result == of_type, WRONG_RESULT);
    let takes = |operand, of_type| require(all.type_of(operand)? == of_type, WRONG_OPERAND);

    match (op, operands) {
        (Op::Variable, _) => check_variable(instruction, true, all),
        (Op::Undef, _) => require(all.as_type(result)? != Type::Void, WRONG_RESULT),
        (Op::Load, [pointer, ..]) => gives(all.pointer(pointer)?.1),
        (Op::Store, [pointer, value, ..]) => takes(value, writable(pointer, all)?),
        (Op::CopyMemory, [target, source, ..]) => {
            require(writable(target, all)? == all.pointer(source)?.1, WRONG_OPERAND)
        }
        (Op::AccessChain | Op::InBoundsAccessChain, [base, indices @ ..]) => {
            let (class, whole) = all.pointer(base)?;
            let part = indices.iter().try_fold(whole, |composite, index| {
                require(all.is_integer(index), "an index is not an integer")?;
                all.part(composite, all.constant(index))
            })?;
            require(all.as_type(result)? == Type::Pointer(class, part), WRONG_RESULT)
        }

        (Op::ArrayLength, [block, member]) => {
            let array = all.part(all.pointer(block)?.1, Some(word(member)?))?;
            require(all.opcode(array)? == Op::TypeRuntimeArray, WRONG_OPERAND)
        }

        (Op::CopyObject, [value]) => takes(value, result),
        (Op::CopyLogical, [value]) => {
            let from = all.type_of(value)?;
            require(from != result && all.opcode(from) == all.opcode(result), WRONG_OPERAND)?;
            all.part_count(result).map(drop)
        }
        (Op::CompositeConstruct, parts) if all.shape(result).is_some_and(Shape::is_vector) => {
            let rows = parts.iter().map(|part| rows_like(result, part, all)).sum::<Rule<u32>>()?;
            require(parts.len() > 1 && all.part_count(result)? == Some(rows), WRONG_COUNT)
        }
        (Op::CompositeConstruct, parts) => check_parts(result, parts, all),
        (Op::CompositeExtract, [composite, indices @ ..]) => {
            gives(part_at(all.type_of(composite)?, indices, all)?)
        }
        (Op::CompositeInsert, [part, composite, indices @ ..]) => {
            takes(composite, result).and(takes(part, part_at(result, indices, all)?))
        }
        (Op::VectorExtractDynamic, [vector, index]) => {
            require(rows_like(result, vector, all)? > 1 && all.is_integer(index), WRONG_OPERAND)?;
            gives(all.part(all.type_of(vector)?, None)?)
        }
        (Op::VectorInsertDynamic, [vector, component, index]) => {
            require(rows_like(result, vector, all)? > 1 && all.is_integer(index), WRONG_OPERAND)?;
            takes(vector, result).and(takes(component, all.part(result, None)?))
        }
        (Op::VectorShuffle, [first, second, picks @ ..]) => {
            let rows = [rows_like(result, first, all)?, rows_like(result, second, all)?];
            require(rows[0] > 1 && rows[1] > 1, WRONG_OPERAND)?;
            let fits = |it: Shape| it.is_vector() && it.rows as usize == picks.len();
            require(all.shape(result).is_some_and(fits), WRONG_COUNT)?;
            // The highest index means a component that is undefined.
            let is_there = |index| index < rows[0] + rows[1] || index == u32::MAX;
            require(picks.iter().all(|it| word(it).is_ok_and(is_there)), OUT_OF_RANGE)
        }
        (Op::Select, [condition, yes, no]) => {
            let rows = all.shape(result).filter(|it| it.columns == 1).map(|it| it.rows);
            let fits = |it: Shape| {
                let chooses_whole = it.is_scalar() && all.version >= (1, 4);
                it.scalar == Scalar::Bool && (Some(it.rows) == rows || chooses_whole)
            };
            require(all.shape_of(condition).is_some_and(fits), WRONG_OPERAND)?;
            takes(yes, result).and(takes(no, result))
        }

        (Op::FunctionCall, [callee, arguments @ ..]) => {
            let callee = all.get(word(callee)?)?;
            require(callee.class.opcode == Op::Function, "it calls what is not a function")?;
            let Type::Function(returns, parameters) = all.as_type(word_at(callee, 1)?)? else {
                return Err("it calls what is not a function");
            };
            require(arguments.len() == parameters.len(), "it has the wrong number of arguments")?;
            arguments
                .iter()
                .zip(parameters)
                .try_for_each(|(it, of_type)| takes(it, word(of_type)?))?;
            gives(returns)
        }
        (Op::Return, _) => require(all.as_type(returns)? == Type::Void, "it must return a value"),
        (Op::ReturnValue, [value]) => {
            require(all.as_type(returns)? != Type::Void, WRONG_OPERAND).and(takes(value, returns))
        }
        (Op::BranchConditional, [condition, _, _, weights @ ..]) => {
            require(matches!(weights.len(), 0 | 2), "it must have two weights, or none")?;
            require(all.shape_of(condition) == Some(Shape::BOOL), WRONG_OPERAND)
        }
        (Op::Switch, [selector, ..]) => require(all.is_integer(selector), WRONG_OPERAND),

        (Op::ExtInst, [set, number, arguments @ ..]) => {
            require(all.opcode(word(set)?)? == Op::ExtInstImport, "it names no instruction set")?;
            signatures::check_glsl(word(number)?, result, arguments, all)
        }
        (Op::UConvert | Op::SConvert | Op::FConvert, _) => Err("there is no other width"),
        _ if images::OPCODES.contains(&(op as u32)) => images::check(op, result, operands, all),
        _ => signatures::check_core(op, result, operands, all),
    }
}

const WRONG_COUNT: &str = "it has the wrong number of parts";
const OUT_OF_RANGE: &str = "an index is out of range";

/// The values are a composite's parts, one for one.
pub(super) fn check_parts(composite: Word, parts: &[Operand], all: &Definitions) -> Rule {
    require(all.part_count(composite)?.is_none_or(|it| it as usize == parts.len()), WRONG_COUNT)?;
    parts.iter().zip(0..).try_for_each(|(part, index)| {
        require(all.type_of(part)? == all.part(composite, Some(index))?, WRONG_OPERAND)
    })
}

/// The type that literal indices lead to.
fn part_at(whole: Word, indices: &[Operand], all: &Definitions) -> Rule<Word> {
    require(!indices.is_empty(), "it has no index")?;
    indices.iter().try_fold(whole, |composite, index| {
        let index = word(index)?;
        require(all.part_count(composite)?.is_none_or(|count| index < count), OUT_OF_RANGE)?;
        all.part(composite, Some(index))
    })
}

/// The length of a scalar or a vector whose components are of the same type as `model`'s.
fn rows_like(model: Word, value: &Operand, all: &Definitions) -> Rule<u32> {
    let shapes = all.shape(model).zip(all.shape_of(value));
    let alike = shapes.filter(|(model, it)| it.scalar == model.scalar && it.columns == 1);
    alike.map(|(_, it)| it.rows).ok_or(WRONG_OPERAND)
}

/// The type that a pointer may store.
fn writable(pointer: &Operand, all: &Definitions) -> Rule<Word> {
    use StorageClass::{Input, PushConstant, UniformConstant};
    let (class, pointee) = all.pointer(pointer)?;
    require(
        !matches!(class, Input | UniformConstant | PushConstant),
        "it writes what is read-only",
    )?;
    Ok(pointee)
}

pub(super) fn check_variable(variable: &Instruction, is_local: bool, all: &Definitions) -> Rule {
    let (class, pointee) = all.pointer(&Operand::IdRef(variable.result_id.unwrap_or(0)))?;
    require(variable.operands[0] == class.into(), "its storage class is not its type's")?;
    require(
        is_local == (class == StorageClass::Function),
        "Function storage is for the variables in functions, and only those",
    )?;
    let is_data =
        !matches!(all.as_type(pointee)?, Type::Void | Type::Function(..) | Type::Pointer(..));
    require(is_data, "a variable cannot hold this type")?;
    variable.operands.get(1).map_or(Ok(()), |initializer| {
        let fits = all.opcode(word(initializer)?)?.is_constant();
        require(
            fits && all.type_of(initializer)? == pointee,
            "its initializer must be a constant of its type",
        )
    })
}
