//! Checks that SPIR-V is well formed, because a driver may crash on a module that is not.
//!
//! Each rule is one that the SPIR-V specification states, or Vulkan's where a comment says so. Not
//! every rule is here, and none says what a shader does when it runs. The module may declare only
//! the capabilities that every device has, so every number has 32 bits and every pointer is logical.
//!
//! [`check_layout`] runs before rspirv parses the words, and [`validate`] after. Each step relies
//! on those before it, and takes time near linear in the size of the module.

mod annotations;
mod control_flow;
mod declarations;
mod definitions;
mod entry_point;
mod functions;
mod graph;
mod images;
mod interface;
mod layout;
mod operations;
mod rules;
mod signatures;

use rspirv::dr::{Module, Operand};
use rspirv::spirv::{BuiltIn, Capability};

use self::definitions::Definitions;
use self::rules::{Checked, check_each, require};

pub(super) use layout::check_layout;

/// The module has passed [`check_layout`], and has one entry point.
pub(super) fn validate(module: &Module) -> Checked {
    check_capabilities(module)?;
    let mut all = Definitions::new(module)?;
    declarations::check(module, &mut all)?;
    for function in &module.functions {
        functions::check(function, &all)?;
    }
    let decorations = annotations::check(module, &all)?;
    entry_point::check(module, decorations.as_ref(), &all)
}

fn check_capabilities(module: &Module) -> Checked {
    let declared = module.capabilities.iter().map(|it| it.operands[0].unwrap_capability());
    let mut declared = rustc_hash::FxHashSet::from_iter(declared);
    // Each of the others that a module may declare implies these.
    if declared.iter().any(|&it| it != Capability::Matrix) {
        declared.extend([Capability::Shader, Capability::Matrix]);
    }
    if declared.contains(&Capability::ImageCubeArray) {
        declared.insert(Capability::SampledCubeArray);
    }
    let has_any = |needed: &[Capability]| {
        let is_declared = needed.is_empty() || needed.iter().any(|it| declared.contains(it));
        require(is_declared, "it needs a capability that is not declared")
    };
    check_each(module.all_inst_iter(), |instruction| {
        has_any(instruction.class.capabilities)?;
        instruction.operands.iter().try_for_each(|operand| match operand {
            // `gl_PerVertex` lists these two whether or not they are used.
            Operand::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance) => Ok(()),
            Operand::IdRef(_) | Operand::Capability(_) => Ok(()),
            _ => has_any(&operand.required_capabilities()),
        })
    })
}
