//! How a broken rule is reported, and how operands are read.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::Word;

/// The error is the rule that is broken.
pub(super) type Rule<T = ()> = Result<T, &'static str>;

/// The error also names the instruction that breaks it.
pub(super) type Checked<T = ()> = Result<T, String>;

pub(super) fn require(holds: bool, rule: &'static str) -> Rule {
    if holds { Ok(()) } else { Err(rule) }
}

/// Names the instruction as `spirv-dis --raw-id` does.
pub(super) fn at<T>(instruction: &Instruction, result: Rule<T>) -> Checked<T> {
    result.map_err(|rule| match (instruction.result_id, instruction.class.opname) {
        (Some(id), name) => format!("%{id} = Op{name}: {rule}"),
        (None, name) => format!("Op{name}: {rule}"),
    })
}

pub(super) fn check_each<'a>(
    instructions: impl IntoIterator<Item = &'a Instruction>,
    mut check: impl FnMut(&'a Instruction) -> Rule,
) -> Checked {
    instructions.into_iter().try_for_each(|it| at(it, check(it)))
}

/// An operand that is an id or a number.
pub(super) fn word(operand: &Operand) -> Rule<Word> {
    match *operand {
        Operand::LiteralBit32(value) | Operand::LiteralExtInstInteger(value) => Ok(value),
        _ => operand.id_ref_any().ok_or("an operand is of the wrong kind"),
    }
}

pub(super) fn word_at(instruction: &Instruction, position: usize) -> Rule<Word> {
    word(instruction.operands.get(position).ok_or("an operand is missing")?)
}

pub(super) const WRONG_OPERAND: &str = "an operand has the wrong type";
pub(super) const WRONG_RESULT: &str = "its result has the wrong type";
