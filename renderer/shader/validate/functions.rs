//! A function's signature, and that each value in it is defined wherever it is used.

use rspirv::dr::{Function, Instruction, Operand};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::control_flow::{ControlFlow, is_line};
use super::definitions::{Definitions, Type};
use super::operations;
use super::rules::{Checked, Rule, at, check_each, require, word, word_at};

pub(super) fn check(function: &Function, all: &Definitions) -> Checked {
    let head = function.def.as_ref().ok_or("a function has no start")?;
    let returns = at(head, check_signature(head, function, all))?;
    let flow = ControlFlow::new(&function.blocks)?;

    let parameters = function.parameters.iter().map(|it| (it, 0, 0));
    let body = function.blocks.iter().enumerate().flat_map(|(block, it)| {
        it.instructions.iter().zip(1..).map(move |(instruction, line)| (instruction, block, line))
    });
    let locals = parameters.chain(body);
    let locals =
        locals.filter_map(|(it, block, position)| Some((it.result_id?, (block, position))));
    let scope = Scope { locals: locals.collect(), flow, all };

    for (block, instructions) in function.blocks.iter().map(|it| &it.instructions).enumerate() {
        // Variables open the first block, and phis any other.
        let opening = if block == 0 { Op::Variable } else { Op::Phi };
        let (mut position, mut is_opening) = (0, true);
        check_each(instructions, |instruction| {
            position += 1;
            let op = instruction.class.opcode;
            instruction.result_type.map(|it| all.as_type(it)).transpose()?;
            if is_line(instruction) || is_opaque_extension(instruction, all) {
                return Ok(());
            }
            is_opening &= op == opening;
            let is_placed = is_opening || !matches!(op, Op::Variable | Op::Phi);
            require(
                is_placed,
                "it must be at the start of its block, and a variable in the first",
            )?;
            if op == Op::Phi {
                return scope.check_phi(instruction, block);
            }
            let mut used = instruction.operands.iter().filter_map(Operand::id_ref_any);
            used.try_for_each(|id| scope.check_use(id, (block, position)))?;
            operations::check(instruction, returns, all)
        })?;
    }
    Ok(())
}

/// An instruction of an extended set other than GLSL.std.450, whose rules are not known here.
fn is_opaque_extension(instruction: &Instruction, all: &Definitions) -> bool {
    let is_other = |set: &Instruction| {
        set.class.opcode == Op::ExtInstImport
            && set.operands[0].unwrap_literal_string() != "GLSL.std.450"
    };
    matches!(instruction.class.opcode, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
        && word_at(instruction, 0).and_then(|set| all.get(set)).is_ok_and(is_other)
}

/// Gives the type that it returns.
fn check_signature(head: &Instruction, function: &Function, all: &Definitions) -> Rule<Word> {
    let Type::Function(returns, parameters) = all.as_type(word_at(head, 1)?)? else {
        return Err("its type is not a function's");
    };
    let declared = function.parameters.iter().map(|it| it.result_type);
    require(
        head.result_type == Some(returns)
            && declared.eq(parameters.iter().map(Operand::id_ref_any)),
        "its result or its parameters are not those of its type",
    )?;
    require(!function.blocks.is_empty(), "it has no body")?;
    Ok(returns)
}

struct Scope<'a> {
    /// Where each of the function's values is defined: its block, and its position there.
    locals: FxHashMap<Word, (usize, usize)>,
    flow: ControlFlow,
    all: &'a Definitions<'a>,
}

impl Scope<'_> {
    fn check_use(&self, id: Word, place @ (block, _): (usize, usize)) -> Rule {
        let Some(&defined) = self.locals.get(&id) else {
            let is_label = self.flow.block(id).is_some();
            return require(
                is_label || self.all.is_global(id),
                "it uses an id of another function",
            );
        };
        let dominators = &self.flow.dominators;
        require(
            !dominators.search.reaches(block)
                || defined < place && dominators.dominates(defined.0, block),
            "it uses a value where its definition does not dominate",
        )
    }

    /// Each value is used at the end of the block that it comes from.
    fn check_phi(&self, phi: &Instruction, block: usize) -> Rule {
        let of_type = phi.result_type.unwrap_or(0);
        let is_data = !matches!(self.all.as_type(of_type)?, Type::Void | Type::Pointer(..));
        require(is_data, "it cannot have this type")?;
        let mut parents = Vec::new();
        for [value, parent] in phi.operands.as_chunks().0 {
            let parent =
                self.flow.block(word(parent)?).ok_or("it names no block of its function")?;
            require(self.all.type_of(value)? == of_type, "a value is not of its type")?;
            self.check_use(word(value)?, (parent, usize::MAX))?;
            parents.push(parent);
        }
        parents.sort_unstable();
        require(
            parents == self.flow.predecessors[block],
            "it must have one value for each block that branches to it",
        )
    }
}
