//! What each id is: the instruction that defines it, and for a type, its parts.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Dim, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::rules::{Checked, Rule, check_each, require, word, word_at};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Bool,
    Float,
    Int,
    Uint,
}

pub(super) const BOOL: &[Scalar] = &[Scalar::Bool];
pub(super) const FLOAT: &[Scalar] = &[Scalar::Float];
pub(super) const INTEGER: &[Scalar] = &[Scalar::Int, Scalar::Uint];

/// A scalar has one row and one column, and a vector one column.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Image {
    pub sampled_type: Word,
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    /// It is read and written with no sampler.
    pub is_storage: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type<'a> {
    Void,
    /// With the type of a vector's components, or a matrix's columns.
    Numeric(Shape, Option<Word>),
    /// Its element, and its length if that is fixed in the module.
    Array(Word, Option<u32>),
    Struct(&'a [Operand]),
    Pointer(StorageClass, Word),
    /// Its result, and its parameters.
    Function(Word, &'a [Operand]),
    Image(Image),
    Sampler,
    /// Its image.
    SampledImage(Word),
}

impl Shape {
    pub const BOOL: Self = Self { scalar: Scalar::Bool, rows: 1, columns: 1 };

    pub fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::Int | Scalar::Uint)
    }

    pub fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub fn is_vector(self) -> bool {
        self.rows > 1 && self.columns == 1
    }
}

pub(super) struct Definitions<'a> {
    /// Each with its position in the module.
    instructions: FxHashMap<Word, (usize, &'a Instruction)>,
    /// The position of the first function.
    globals: usize,
    /// Those that have been checked so far.
    pub types: FxHashMap<Word, Type<'a>>,
    /// Of SPIR-V: major and minor.
    pub version: (u8, u8),
}

impl<'a> Definitions<'a> {
    /// Checks that each id that the module names is defined, and only once.
    pub fn new(module: &'a Module) -> Checked<Self> {
        let header = module.header.as_ref().ok_or("it has no header")?;
        // Drivers size their tables by the bound. Every one takes this many ids.
        require(header.bound < 1 << 22, "its header gives a wrong number of ids")?;
        let mut instructions = FxHashMap::default();
        check_each(module.all_inst_iter(), |instruction| {
            let Some(id) = instruction.result_id else { return Ok(()) };
            require((1..header.bound).contains(&id), "its id is outside the header's bound")?;
            let earlier = instructions.insert(id, (instructions.len(), instruction));
            require(earlier.is_none(), "its id is defined twice")
        })?;
        let globals = module.global_inst_iter().filter(|it| it.result_id.is_some()).count();
        let all =
            Self { instructions, globals, types: FxHashMap::default(), version: header.version() };
        check_each(module.all_inst_iter(), |instruction| {
            let mut named = instruction.operands.iter().filter_map(Operand::id_ref_any);
            named.try_for_each(|id| all.get(id).map(drop))
        })?;
        Ok(all)
    }

    pub fn get(&self, id: Word) -> Rule<&'a Instruction> {
        self.instructions.get(&id).map(|found| found.1).ok_or("it uses an id that is not defined")
    }

    pub fn opcode(&self, id: Word) -> Rule<Op> {
        Ok(self.get(id)?.class.opcode)
    }

    /// Whether the first is defined before the second.
    pub fn precedes(&self, first: Word, second: Word) -> bool {
        self.instructions[&first].0 < self.instructions[&second].0
    }

    /// Whether every function may use it.
    pub fn is_global(&self, id: Word) -> bool {
        let (position, instruction) = self.instructions[&id];
        position < self.globals || instruction.class.opcode == Op::Function
    }

    pub fn as_type(&self, id: Word) -> Rule<Type<'a>> {
        self.types.get(&id).copied().ok_or("it uses as a type what is not one")
    }

    pub fn shape(&self, of_type: Word) -> Option<Shape> {
        match self.types.get(&of_type)? {
            Type::Numeric(shape, _) => Some(*shape),
            _ => None,
        }
    }

    /// The type of an operand, which must be a value.
    pub fn type_of(&self, operand: &Operand) -> Rule<Word> {
        let value = self.get(word(operand)?)?;
        let of_type = value.result_type.filter(|_| value.class.opcode != Op::Function);
        of_type.ok_or("it uses as a value what is not one")
    }

    pub fn shape_of(&self, operand: &Operand) -> Option<Shape> {
        self.shape(self.type_of(operand).ok()?)
    }

    pub fn is_integer(&self, operand: &Operand) -> bool {
        self.shape_of(operand).is_some_and(|it| it.is_integer() && it.is_scalar())
    }

    /// The storage class of an operand that must be a pointer, and the type that it points to.
    pub fn pointer(&self, operand: &Operand) -> Rule<(StorageClass, Word)> {
        match self.as_type(self.type_of(operand)?)? {
            Type::Pointer(class, pointee) => Ok((class, pointee)),
            _ => Err("it uses as a pointer what is not one"),
        }
    }

    /// The value of an integer that is fixed in the module.
    pub fn constant(&self, operand: &Operand) -> Option<u32> {
        let constant = self.get(word(operand).ok()?).ok().filter(|_| self.is_integer(operand))?;
        match constant.class.opcode {
            Op::Constant => word_at(constant, 0).ok(),
            Op::ConstantNull => Some(0),
            _ => None,
        }
    }

    /// How many parts a composite type has, if that is fixed in the module.
    pub fn part_count(&self, composite: Word) -> Rule<Option<u32>> {
        match self.as_type(composite)? {
            Type::Numeric(Shape { rows, columns: 1, .. }, Some(_)) => Ok(Some(rows)),
            Type::Numeric(Shape { columns, .. }, Some(_)) => Ok(Some(columns)),
            Type::Array(_, length) => Ok(length),
            Type::Struct(members) => Ok(Some(members.len() as u32)),
            _ => Err("it uses as a composite what is not one"),
        }
    }

    /// The type of one part of a composite type. Only a struct needs to know which.
    pub fn part(&self, composite: Word, index: Option<u32>) -> Rule<Word> {
        match self.as_type(composite)? {
            Type::Numeric(_, Some(part)) | Type::Array(part, _) => Ok(part),
            Type::Struct(members) => {
                let member = index.and_then(|index| members.get(index as usize));
                word(member.ok_or("it names no member of the struct")?)
            }
            _ => Err("it uses as a composite what is not one"),
        }
    }
}
