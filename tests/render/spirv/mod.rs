//! Valid SPIR-V is read, and SPIR-V that breaks a rule is refused with that rule.

use std::sync::LazyLock;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, ImageOperands, Op, StorageClass, Word};
use twinframe::{Error, Shader, ShaderError};

use crate::support::*;

#[test]
fn valid_shaders_are_read_however_they_were_compiled() {
    for (name, body) in [
        ("arithmetic.frag", include_str!("arithmetic.frag")),
        ("control_flow.frag", include_str!("control_flow.frag")),
        ("images.frag", include_str!("images.frag")),
        ("memory.vert", include_str!("memory.vert")),
    ] {
        for flags in [&[][..], &["-O"], &["-Os"], &["-g"], &["--target-env=vulkan1.3"]] {
            let read = Shader::from_spirv(name, &spirv(name, body, flags));
            assert!(read.is_ok(), "{flags:?}: {read:?}");
        }
    }
}

#[test]
fn the_built_in_shaders_are_valid() {
    let all = files(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/spirv").as_ref(), &["spv"]);
    assert!(!all.is_empty());
    // The others need what users' shaders may not have. The validation layer checks them when they are used.
    let is_plain = |name: &str| !name.contains("_indexed.") && !name.contains(".comp");
    for path in all.into_iter().filter(|it| is_plain(it.file_name().unwrap().to_str().unwrap())) {
        Shader::from_spirv(path.to_str().unwrap(), &std::fs::read(&path).unwrap()).unwrap();
    }
}

/// The shader that each case breaks. `main` is its first function.
static SOUND: LazyLock<Module> = LazyLock::new(|| {
    let body = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 pixel;
        TF_CONSTANTS Scale { float scales[7]; }; TF_TEXTURE(0) sampler2D picture;
        float twice(float x) { return x + x; }
        float again(float x) { return twice(x); }
        void main() {
            vec4 sum = textureLod(picture, uv + vec2(1, 2), 0);
            for (int i = 0; i < 3; i++) {
                if (uv.x > 0 && again(uv.y) < 1) sum *= sqrt(scales[i]); else discard;
            }
            pixel = sum.wzyx + dFdxFine(sum).x + gl_FragCoord;
        }";
    rspirv::dr::load_bytes(spirv("sound.frag", body, &[])).unwrap()
});

#[track_caller]
fn assert_words_refused(words: &[Word], rule: &str) {
    match Shader::from_spirv("broken", bytemuck::cast_slice(words)) {
        Err(Error::Shader { cause: ShaderError::Damaged(cause), .. }) => {
            assert!(cause.contains(rule), "{cause}");
        }
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_refused(rule: &str, spoil: impl FnOnce(&mut Module)) {
    let mut module = SOUND.clone();
    spoil(&mut module);
    assert_words_refused(&module.assemble(), rule);
}

/// With one operand changed, in the first instruction that has this opcode.
#[track_caller]
fn assert_operand_refused(rule: &str, (op, position): (Op, usize), operand: impl Into<Operand>) {
    assert_refused(rule, |module| first(module, op).operands[position] = operand.into());
}

fn first(module: &mut Module, op: Op) -> &mut Instruction {
    module.all_inst_iter_mut().find(|it| it.class.opcode == op).unwrap()
}

fn sound(op: Op) -> &'static Instruction {
    SOUND.all_inst_iter().find(|it| it.class.opcode == op).unwrap()
}

/// The result of the first instruction that has this opcode.
fn id(op: Op) -> Operand {
    Operand::IdRef(sound(op).result_id.unwrap())
}

/// What has this name in the GLSL.
fn named(name: &str) -> Operand {
    let found = SOUND.debug_names.iter().find(|it| it.operands[1] == name.into());
    found.unwrap().operands[0].clone()
}

fn remove(module: &mut Module, op: Op) {
    let blocks = module.functions.iter_mut().flat_map(|it| &mut it.blocks);
    blocks.for_each(|block| block.instructions.retain(|it| it.class.opcode != op));
}

#[test]
fn the_shader_that_the_cases_break_is_sound() {
    Shader::from_spirv("sound", bytemuck::cast_slice(&SOUND.assemble())).unwrap();
}

#[test]
fn sections_are_in_order_with_one_memory_model() {
    assert_refused("one memory model", |it| it.memory_model = None);
    assert_refused("OpCapability: it is outside its section", |it| {
        it.annotations.push(it.capabilities[0].clone());
    });
}

#[test]
fn an_id_is_defined_once_and_before_it_is_used() {
    assert_refused("defined twice", |it| first(it, Op::FAdd).result_id = sound(Op::Load).result_id);
    assert_operand_refused("not defined", (Op::FAdd, 0), Operand::IdRef(9999));
    assert_operand_refused("before its definition", (Op::TypeArray, 0), id(Op::TypeArray));
    assert_operand_refused("does not dominate", (Op::FAdd, 0), id(Op::FAdd));
}

#[test]
fn a_value_is_used_only_in_its_function_and_where_it_dominates() {
    assert_operand_refused("does not dominate", (Op::DPdxFine, 0), id(Op::VectorTimesScalar));
    assert_operand_refused("another function", (Op::ReturnValue, 0), id(Op::ExtInst));
}

#[test]
fn types_are_well_formed() {
    assert_operand_refused("2, 3 or 4 parts", (Op::TypeVector, 1), 5_u32);
    assert_operand_refused("must be scalars", (Op::TypeVector, 0), id(Op::TypeVoid));
    assert_operand_refused("can be sampled", (Op::TypeImage, 5), 2_u32);
    assert_operand_refused("32 bits", (Op::TypeFloat, 0), 16_u32);
    assert_operand_refused("positive constant", (Op::TypeArray, 1), id(Op::TypeFloat));
}

#[test]
fn constants_and_variables_are_of_their_types() {
    assert_refused("cannot have this type", |it| {
        first(it, Op::Constant).result_type = sound(Op::TypeVoid).result_id;
    });
    assert_refused("number of parts", |it| _ = first(it, Op::ConstantComposite).operands.pop());
    assert_operand_refused("storage class", (Op::Variable, 0), StorageClass::Private);
}

#[test]
fn a_constant_is_not_computed_by_an_operation_that_the_parser_would_panic_on() {
    let operands = vec![Operand::LiteralSpecConstantOpInteger(Op::Constant), 1_u32.into()];
    let computed = Instruction::new(Op::SpecConstantOp, Some(1), Some(2), operands);
    assert_refused("cannot be computed", |it| it.types_global_values.push(computed));
}

#[test]
fn branches_go_to_blocks_of_their_function() {
    assert_operand_refused("names no block", (Op::Branch, 0), id(Op::TypeFloat));
    assert_operand_refused("first block", (Op::Branch, 0), id(Op::Label));
    assert_operand_refused("wrong type", (Op::BranchConditional, 0), id(Op::Constant));
}

#[test]
fn selections_and_loops_nest() {
    assert_refused("no merge block", |it| remove(it, Op::SelectionMerge));
    assert_refused("no merge block", |it| remove(it, Op::LoopMerge));
    let [merge, continue_target] = [0, 1].map(|it| sound(Op::LoopMerge).operands[it].clone());
    assert_operand_refused("merges where it continues", (Op::LoopMerge, 0), continue_target);
    assert_operand_refused("must dominate its merge block", (Op::SelectionMerge, 0), merge);
    // From the loop's body straight to its header.
    assert_refused("may branch back", |it| {
        *first(it, Op::Kill) = sound(Op::Branch).clone();
    });
}

#[test]
fn a_phi_has_a_value_of_its_type_for_each_predecessor() {
    assert_refused("one value for each block", |it| first(it, Op::Phi).operands.truncate(2));
    assert_operand_refused("not of its type", (Op::Phi, 0), id(Op::Constant));
}

#[test]
fn calls_and_returns_fit_their_function() {
    assert_refused("number of arguments", |it| _ = first(it, Op::FunctionCall).operands.pop());
    assert_operand_refused("OpFunctionCall: an operand", (Op::FunctionCall, 1), named("sum"));
    assert_operand_refused("OpReturnValue: an operand", (Op::ReturnValue, 0), named("uv"));
    assert_refused("calls itself", |it| {
        let again = it.functions.last_mut().unwrap();
        let own_id = Operand::IdRef(again.def_id().unwrap());
        let call = again.all_inst_iter_mut().find(|it| it.class.opcode == Op::FunctionCall);
        call.unwrap().operands[0] = own_id;
    });
}

#[test]
fn loads_stores_and_access_chains_follow_their_pointers() {
    assert_operand_refused("as a pointer", (Op::Load, 0), id(Op::Constant));
    assert_operand_refused("OpLoad: its result", (Op::Load, 0), named("pixel"));
    assert_operand_refused("OpStore: an operand", (Op::Store, 1), id(Op::Constant));
    assert_operand_refused("read-only", (Op::Store, 0), named("gl_FragCoord"));
    assert_operand_refused("not an integer", (Op::AccessChain, 1), id(Op::ConstantComposite));
    assert_refused("as a composite", |it| {
        let chain = first(it, Op::AccessChain);
        chain.operands.push(chain.operands[1].clone());
    });
}

#[test]
fn indices_of_composites_are_in_range() {
    assert_operand_refused("out of range", (Op::CompositeExtract, 1), 4_u32);
    assert_operand_refused("out of range", (Op::VectorShuffle, 2), 8_u32);
    assert_refused("number of parts", |it| _ = first(it, Op::CompositeConstruct).operands.pop());
}

#[test]
fn arithmetic_has_operands_of_the_right_types() {
    assert_operand_refused("OpFAdd: an operand", (Op::FAdd, 1), id(Op::Constant));
    assert_operand_refused("OpIAdd: an operand", (Op::IAdd, 0), id(Op::Constant));
    assert_operand_refused("as a value", (Op::FAdd, 0), id(Op::TypeFloat));
}

#[test]
fn glsl_std_450_has_operands_of_the_right_types() {
    let number = Operand::LiteralExtInstInteger;
    assert_operand_refused("OpExtInst: an operand", (Op::ExtInst, 2), id(Op::ConstantComposite));
    assert_operand_refused("number of operands", (Op::ExtInst, 1), number(26));
    assert_operand_refused("no such instruction", (Op::ExtInst, 1), number(200));
    assert_operand_refused("no such set", (Op::ExtInstImport, 0), "GLSL.std.451");
}

#[test]
fn images_are_sampled_with_the_operands_that_they_need() {
    let sample = Op::ImageSampleExplicitLod;
    assert_operand_refused("ExplicitLod: an operand", (sample, 0), id(Op::FAdd));
    assert_operand_refused("ExplicitLod: an operand", (sample, 1), id(Op::Constant));
    assert_operand_refused("a Lod or a Grad", (sample, 2), ImageOperands::BIAS);
}

#[test]
fn the_entry_point_names_its_function_and_its_variables_and_keeps_to_its_stage() {
    assert_operand_refused("names no function", (Op::EntryPoint, 1), id(Op::TypeVoid));
    assert_refused("does not list", |it| _ = it.entry_points[0].operands.pop());
    assert_refused("its origin", |it| it.execution_modes.clear());
    assert_refused("only a fragment shader", |it| {
        it.execution_modes.clear();
        it.entry_points[0].operands[0] = ExecutionModel::Vertex.into();
    });
}

#[test]
fn decorations_are_on_what_they_are_for() {
    assert_operand_refused("cannot have this decoration", (Op::Decorate, 0), id(Op::TypeFloat));
    assert_operand_refused("no member", (Op::MemberDecorate, 1), 9_u32);
    assert_refused("a stride is missing", |it| {
        it.annotations.retain(|it| it.operands[1] != Decoration::ArrayStride.into());
    });
}

#[test]
fn inputs_and_outputs_are_built_ins_of_their_stage_or_have_one_location() {
    let redecorated = |rule, name, decoration: [Operand; 2]| {
        assert_refused(rule, |module| {
            let own = module.annotations.iter_mut().find(|it| it.operands[0] == named(name));
            own.unwrap().operands[1..].clone_from_slice(&decoration);
        });
    };
    let built_in = |it: BuiltIn| [Decoration::BuiltIn.into(), it.into()];
    redecorated("built-in has the wrong type", "gl_FragCoord", built_in(BuiltIn::FrontFacing));
    redecorated("no such built-in", "gl_FragCoord", built_in(BuiltIn::Position));
    redecorated("must have a location", "uv", [Decoration::Component.into(), 0_u32.into()]);
    for (rule, decoration) in
        [("another location", Decoration::Location), ("past the end", Decoration::Component)]
    {
        let operands = vec![named("uv"), decoration.into(), 3_u32.into()];
        let added = Instruction::new(Op::Decorate, None, None, operands);
        assert_refused(rule, |it| it.annotations.push(added));
    }
}

#[test]
fn a_built_in_of_an_extension_is_not_refused() {
    let mut module = SOUND.clone();
    let name = "SPV_AMD_shader_explicit_vertex_parameter";
    module.extensions.push(Instruction::new(Op::Extension, None, None, vec![name.into()]));
    let own = module.annotations.iter_mut().find(|it| it.operands[0] == named("uv")).unwrap();
    own.operands =
        vec![named("uv"), Decoration::BuiltIn.into(), BuiltIn::BaryCoordSmoothAMD.into()];
    Shader::from_spirv("extended", bytemuck::cast_slice(&module.assemble())).unwrap();
}

#[test]
fn an_opcode_has_its_capability() {
    assert_refused("OpDPdxFine: it needs a capability", |it| it.capabilities.truncate(1));
}
