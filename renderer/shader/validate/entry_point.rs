//! The entry point: its function, its modes, and all that it calls.

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{ExecutionMode, ExecutionModel, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Definitions, Type};
use super::graph::Search;
use super::images::has_implicit_lod;
use super::interface::{self, Decorations};
use super::rules::{Checked, Rule, at, check_each, require, word, word_at};

pub(super) fn check(
    module: &Module,
    decorations: Option<&Decorations>,
    all: &Definitions,
) -> Checked {
    let entry = &module.entry_points[0];
    let stage = entry.operands[0].unwrap_execution_model();
    let is_fragment = stage == ExecutionModel::Fragment;
    let main = at(entry, word_at(entry, 1))?;
    let called = at(entry, called_from(main, module, all))?;
    let listed = at(entry, listed_variables(entry, all))?;

    let mut origins = 0;
    check_each(&module.execution_modes, |instruction| {
        use ExecutionMode::*;
        require(word_at(instruction, 0)? == main, "it is not for the entry point")?;
        let mode = instruction.operands[1].unwrap_execution_mode();
        origins += usize::from(matches!(mode, OriginUpperLeft | OriginLowerLeft));
        let is_for_fragments =
            (PixelCenterInteger as u32..=DepthUnchanged as u32).contains(&(mode as u32));
        let is_for_compute = matches!(mode, LocalSize | LocalSizeId);
        require(
            stage == ExecutionModel::GLCompute || !is_for_compute,
            "only a compute shader has this mode",
        )?;
        let has_ids = instruction.class.opcode == Op::ExecutionModeId;
        require(has_ids == (mode == LocalSizeId), "its mode does not suit the instruction")?;
        require(is_fragment || !is_for_fragments, "only a fragment shader has this mode")
    })?;
    at(entry, require(!is_fragment || origins > 0, "a fragment shader must give its origin"))?;

    let mut used = FxHashSet::default();
    check_each(called.into_iter().flat_map(Function::all_inst_iter), |instruction| {
        let op = instruction.class.opcode;
        require(is_fragment || !is_for_fragments(op), "only a fragment shader can do this")?;
        let named = instruction.operands.iter().filter_map(Operand::id_ref_any);
        named.filter(|&id| belongs_in_interface(id, all)).try_for_each(|id| {
            used.insert(id);
            require(listed.contains(&id), "it uses a variable that the entry point does not list")
        })
    })?;

    let Some(decorations) = decorations else { return Ok(()) };
    check_each(&module.types_global_values, |declaration| {
        declaration.result_id.filter(|id| listed.contains(id)).map_or(Ok(()), |id| {
            interface::check_variable((id, used.contains(&id)), stage, decorations, all)
        })
    })
}

fn is_for_fragments(op: Op) -> bool {
    use Op::*;
    has_implicit_lod(op)
        || (DPdx as u32..=FwidthCoarse as u32).contains(&(op as u32))
        || matches!(
            op,
            Kill | TerminateInvocation | DemoteToHelperInvocation | IsHelperInvocationEXT
        )
}

/// Inputs and outputs do, and from SPIR-V 1.4 every global variable.
fn belongs_in_interface(id: Word, all: &Definitions) -> bool {
    let variable = all.get(id).ok().filter(|it| it.class.opcode == Op::Variable);
    variable.is_some_and(|it| match it.operands[0].unwrap_storage_class() {
        StorageClass::Input | StorageClass::Output => true,
        StorageClass::Function => false,
        _ => all.version >= (1, 4),
    })
}

fn listed_variables(entry: &Instruction, all: &Definitions) -> Rule<FxHashSet<Word>> {
    let mut listed = FxHashSet::default();
    for id in entry.operands[3..].iter().filter_map(Operand::id_ref_any) {
        require(belongs_in_interface(id, all), "it lists what is no variable of its interface")?;
        require(listed.insert(id) || all.version < (1, 4), "it lists a variable twice")?;
    }
    Ok(listed)
}

/// The entry point's function, and those that it calls at any depth.
fn called_from<'a>(main: Word, module: &'a Module, all: &Definitions) -> Rule<Vec<&'a Function>> {
    let mut functions = Vec::from_iter(&module.functions);
    let first = functions.iter().position(|it| it.def_id() == Some(main));
    functions.swap(0, first.ok_or("it names no function")?);
    let returns = all.as_type(all.get(main)?.result_type.unwrap_or(0))?;
    let is_plain = returns == Type::Void && functions[0].parameters.is_empty();
    require(is_plain, "its function must take nothing and return nothing")?;

    let numbers = FxHashMap::from_iter(functions.iter().filter_map(|it| it.def_id()).zip(0..));
    let callees = |function: &&Function| {
        let calls = function.all_inst_iter().filter(|it| it.class.opcode == Op::FunctionCall);
        calls.map(|call| Ok(numbers[&word(&call.operands[0])?])).collect::<Rule<Vec<usize>>>()
    };
    let graph = functions.iter().map(callees).collect::<Rule<Vec<_>>>()?;
    let search = Search::new(&graph);
    // This rule is Vulkan's.
    let recurses = |&caller: &usize| graph[caller].iter().any(|&it| search.is_ancestor(it, caller));
    require(!search.preorder.iter().any(recurses), "a function calls itself, or its caller")?;
    Ok(search.preorder.iter().map(|&it| functions[it]).collect())
}
