//! The order of a module's sections. rspirv's parser sorts instructions into sections wherever it
//! finds them, so this reads the words.

use rspirv::spirv::{Op, Word};

use super::rules::{Checked, Rule, require};

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Declarations,
    Functions,
}

/// The module is a header and whole instructions, in the order of their sections.
pub(in super::super) fn check_layout(words: &[Word]) -> Checked {
    const CUT_OFF: &str = "it ends in the middle of an instruction";
    let mut rest = words.get(HEADER_WORDS..).ok_or(CUT_OFF)?;
    let (mut current, mut memory_models) = (Section::Capabilities, 0);
    while let Some(first) = rest.first() {
        let length = (first >> 16) as usize;
        let instruction = rest.split_off(..length).filter(|_| length > 0).ok_or(CUT_OFF)?;
        let op = Op::from_u32(first & 0xffff).ok_or("an instruction has an unknown opcode")?;
        let next = section(op, current);
        require(next >= current, "it is outside its section of the module")
            .and_then(|()| check_computed_constant(op, instruction))
            .map_err(|rule| format!("Op{op:?}: {rule}"))?;
        current = next;
        memory_models += usize::from(op == Op::MemoryModel);
    }
    require(words[1] & 0xff00_00ff == 0, "its header gives no version")?;
    Ok(require(memory_models == 1, "it must have one memory model")?)
}

fn section(op: Op, current: Section) -> Section {
    match op {
        Op::Capability => Section::Capabilities,
        Op::Extension => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::EntryPoint => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        _ if op.is_annotation() => Section::Annotations,
        _ if op.is_type() || op.is_constant() => Section::Declarations,
        Op::Variable | Op::Undef | Op::Line | Op::NoLine | Op::ExtInst
            if current != Section::Functions =>
        {
            Section::Declarations
        }
        _ => Section::Functions,
    }
}

/// rspirv's parser panics on some of the operations that this refuses.
fn check_computed_constant(op: Op, instruction: &[Word]) -> Rule {
    use Op::*;
    #[rustfmt::skip]
    const OPERATIONS: &[Op] = &[
        SConvert, UConvert, FConvert, QuantizeToF16, SNegate, Not, IAdd, ISub, IMul, UDiv, SDiv,
        UMod, SRem, SMod, ShiftRightLogical, ShiftRightArithmetic, ShiftLeftLogical, BitwiseOr,
        BitwiseXor, BitwiseAnd, VectorShuffle, CompositeExtract, CompositeInsert, LogicalOr,
        LogicalAnd, LogicalNot, LogicalEqual, LogicalNotEqual, Select, IEqual, INotEqual,
        ULessThan, SLessThan, UGreaterThan, SGreaterThan, ULessThanEqual, SLessThanEqual,
        UGreaterThanEqual, SGreaterThanEqual,
    ];
    let is_allowed = |&code: &Word| OPERATIONS.iter().any(|&it| it as Word == code);
    require(
        op != SpecConstantOp || instruction.get(3).is_some_and(is_allowed),
        "a constant cannot be computed by this operation",
    )
}
