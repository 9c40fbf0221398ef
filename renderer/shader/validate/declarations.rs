//! Types, constants and variables.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashSet;

use super::definitions::{Definitions, Image, Scalar, Shape, Type};
use super::operations::{check_parts, check_variable};
use super::rules::{Checked, Rule, check_each, require, word, word_at};

/// Checks each in turn, and adds the types to `all`. Each may use only those before it, so no
/// type contains itself.
pub(super) fn check<'a>(module: &'a Module, all: &mut Definitions<'a>) -> Checked {
    let mut distinct = FxHashSet::default();
    check_each(&module.types_global_values, |declaration| {
        let (op, operands) = (declaration.class.opcode, &declaration.operands);
        let Some(id) = declaration.result_id else { return Ok(()) };
        let mut used = operands.iter().filter_map(Operand::id_ref_any);
        require(used.all(|it| all.precedes(it, id)), "it uses an id before its definition")?;
        if let Some(of_type) = declaration.result_type {
            return check_value(declaration, of_type, all);
        }
        let declared = read_type(declaration, all)?;
        let may_repeat = matches!(declared, Type::Array(..) | Type::Struct(_) | Type::Pointer(..));
        require(may_repeat || distinct.insert((op, operands)), "the type is declared twice")?;
        all.types.insert(id, declared);
        Ok(())
    })
}

fn read_type<'a>(declaration: &'a Instruction, all: &Definitions<'a>) -> Rule<Type<'a>> {
    let (operands, at) = (&declaration.operands[..], |position| word_at(declaration, position));
    let scalar = |scalar| Type::Numeric(Shape { scalar, rows: 1, columns: 1 }, None);
    let check_part = |part: &Operand| {
        let is_data = !matches!(all.as_type(word(part)?)?, Type::Void | Type::Function(..));
        require(is_data, "a part of it is void, or a function")
    };
    Ok(match declaration.class.opcode {
        Op::TypeVoid => Type::Void,
        Op::TypeBool => scalar(Scalar::Bool),
        Op::TypeInt | Op::TypeFloat if at(0)? != 32 => return Err("it must have 32 bits"),
        Op::TypeFloat => scalar(Scalar::Float),
        Op::TypeInt => {
            require(at(1)? <= 1, "it is neither signed nor unsigned")?;
            scalar(if at(1)? == 1 { Scalar::Int } else { Scalar::Uint })
        }
        Op::TypeVector | Op::TypeMatrix if !(2..=4).contains(&at(1)?) => {
            return Err("it must have 2, 3 or 4 parts");
        }
        Op::TypeVector => {
            let component = all.shape(at(0)?).filter(|it| it.is_scalar());
            let component = component.ok_or("its components must be scalars")?;
            Type::Numeric(Shape { rows: at(1)?, ..component }, Some(at(0)?))
        }
        Op::TypeMatrix => {
            let column =
                all.shape(at(0)?).filter(|it| it.is_vector() && it.scalar == Scalar::Float);
            let column = column.ok_or("its columns must be vectors of floats")?;
            Type::Numeric(Shape { columns: at(1)?, ..column }, Some(at(0)?))
        }
        Op::TypeArray | Op::TypeRuntimeArray => {
            check_part(&operands[0])?;
            Type::Array(at(0)?, operands.get(1).map_or(Ok(None), |it| array_length(it, all))?)
        }
        Op::TypeStruct => {
            operands.iter().try_for_each(check_part)?;
            Type::Struct(operands)
        }
        Op::TypePointer => {
            all.as_type(at(1)?)?;
            Type::Pointer(operands[0].unwrap_storage_class(), at(1)?)
        }
        Op::TypeFunction => {
            all.as_type(at(0)?)?;
            operands[1..].iter().try_for_each(check_part)?;
            Type::Function(at(0)?, &operands[1..])
        }
        Op::TypeImage => {
            let is_number = |it: Shape| it.is_scalar() && it != Shape::BOOL;
            // Vulkan does not allow void here.
            require(all.shape(at(0)?).is_some_and(is_number), "its texels must be numbers")?;
            let [depth, arrayed, multisampled, sampled] = [at(2)?, at(3)?, at(4)?, at(5)?];
            let in_range = depth.max(sampled) <= 2 && arrayed.max(multisampled) <= 1;
            require(in_range, "one of its settings is out of range")?;
            Type::Image(Image {
                sampled_type: at(0)?,
                dim: operands[1].unwrap_dim(),
                is_arrayed: arrayed == 1,
                is_multisampled: multisampled == 1,
                is_storage: sampled == 2,
            })
        }
        Op::TypeSampler => Type::Sampler,
        Op::TypeSampledImage => {
            let is_sampled = matches!(all.as_type(at(0)?)?, Type::Image(it) if !it.is_storage);
            require(is_sampled, "it must be of an image that can be sampled")?;
            Type::SampledImage(at(0)?)
        }
        _ => return Err("no shader has this type"),
    })
}

/// `None` for a specialization constant.
fn array_length(length: &Operand, all: &Definitions) -> Rule<Option<u32>> {
    let is_constant = all.is_integer(length) && all.opcode(word(length)?)?.is_constant();
    let is_signed = all.shape_of(length).is_some_and(|it| it.scalar == Scalar::Int);
    let length = all.constant(length);
    let is_positive = length.is_none_or(|it| if is_signed { it as i32 > 0 } else { it > 0 });
    require(is_constant && is_positive, "its length must be a positive constant")?;
    Ok(length)
}

fn check_value(value: &Instruction, of_type: Word, all: &Definitions) -> Rule {
    let (declared, shape) = (all.as_type(of_type)?, all.shape(of_type));
    let is_constant = |operand: &Operand| {
        let op = all.opcode(word(operand)?)?;
        require(op.is_constant() || op == Op::Undef, "it is made of what is not constant")
    };
    let fits = match value.class.opcode {
        Op::Variable => return check_variable(value, false, all),
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            shape == Some(Shape::BOOL)
        }
        Op::Constant | Op::SpecConstant => {
            shape.is_some_and(|it| it.is_scalar() && it != Shape::BOOL)
        }
        Op::ConstantComposite | Op::SpecConstantComposite => {
            value.operands.iter().try_for_each(is_constant)?;
            return check_parts(of_type, &value.operands, all);
        }
        Op::SpecConstantOp => {
            let mut ids = value.operands.iter().filter(|it| it.id_ref_any().is_some());
            ids.try_for_each(|it| all.type_of(it).map(drop))?;
            declared != Type::Void
        }
        Op::ConstantNull => {
            matches!(
                declared,
                Type::Numeric(..) | Type::Array(..) | Type::Struct(_) | Type::Pointer(..)
            )
        }
        _ => declared != Type::Void,
    };
    require(fits, "it cannot have this type")
}
