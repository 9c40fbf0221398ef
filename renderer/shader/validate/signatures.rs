//! The types that arithmetic takes and gives, as two tables: the core's, and GLSL.std.450's.

use rspirv::dr::Operand;
use rspirv::spirv::{GlslStd450Op, Op, Word};

use self::Count::{A, B, C, Exactly, N};
use super::definitions::{Definitions, Scalar, Type};
use super::rules::{Rule, WRONG_OPERAND, WRONG_RESULT, require, word};

/// A number of rows or columns. A letter stands for the same number throughout a signature.
#[derive(Clone, Copy)]
enum Count {
    Exactly(u32),
    /// From 1 to 4: a scalar or a vector.
    N,
    /// From 2 to 4.
    A,
    B,
    C,
}

#[derive(Clone, Copy)]
enum Pattern {
    /// One of these scalars, in rows and columns.
    Numeric(&'static [Scalar], Count, Count),
    /// The very type of the result, or of its first member.
    Same,
    PointerTo(&'static Pattern),
    /// A struct of two members.
    Pair(&'static Pattern, &'static Pattern),
}
use Pattern::{Pair, PointerTo, Same};

const fn vector(scalars: &'static [Scalar], rows: Count) -> Pattern {
    Pattern::Numeric(scalars, rows, Exactly(1))
}

const fn vec(rows: Count) -> Pattern {
    vector(&[Scalar::Float], rows)
}

const fn mat(rows: Count, columns: Count) -> Pattern {
    Pattern::Numeric(&[Scalar::Float], rows, columns)
}

const BOOL: Pattern = vector(&[Scalar::Bool], Exactly(1));
const BOOLS: Pattern = vector(&[Scalar::Bool], N);
const BVEC: Pattern = vector(&[Scalar::Bool], A);
const FLOAT: Pattern = vec(Exactly(1));
const FLOATS: Pattern = vec(N);
const VEC2: Pattern = vec(Exactly(2));
const VEC3: Pattern = vec(Exactly(3));
const VEC4: Pattern = vec(Exactly(4));
/// Most operations say themselves whether they are signed, and take either type.
const INT: Pattern = vector(&[Scalar::Int, Scalar::Uint], Exactly(1));
const INTS: Pattern = vector(&[Scalar::Int, Scalar::Uint], N);
const UINTS: Pattern = vector(&[Scalar::Uint], N);
const NUMBERS: Pattern = vector(&[Scalar::Float, Scalar::Int, Scalar::Uint], N);

/// The result, and then the operands.
type Signature = &'static [Pattern];

#[rustfmt::skip]
fn core(op: Op) -> Option<Signature> {
    use Op::*;
    Some(match op {
        ConvertFToU => &[UINTS, FLOATS],
        ConvertFToS => &[INTS, FLOATS],
        ConvertSToF | ConvertUToF => &[FLOATS, INTS],
        Bitcast => &[NUMBERS, NUMBERS],

        FNegate | QuantizeToF16 | DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine
        | DPdxCoarse | DPdyCoarse | FwidthCoarse => &[FLOATS; 2],
        FAdd | FSub | FMul | FDiv | FRem | FMod => &[FLOATS; 3],
        SNegate | Not | BitCount => &[INTS; 2],
        IAdd | ISub | IMul | SDiv | SRem | SMod | BitwiseOr | BitwiseXor | BitwiseAnd
        | ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical => &[INTS; 3],
        UDiv | UMod => &[UINTS; 3],
        IAddCarry | ISubBorrow | UMulExtended => &[Pair(&UINTS, &Same), Same, Same],
        SMulExtended => &[Pair(&INTS, &Same), Same, Same],
        BitReverse => &[INTS, Same],
        BitFieldInsert => &[INTS, Same, Same, INT, INT],
        BitFieldSExtract | BitFieldUExtract => &[INTS, Same, INT, INT],

        Dot => const { &[FLOAT, vec(A), vec(A)] },
        VectorTimesScalar => const { &[vec(A), vec(A), FLOAT] },
        MatrixTimesScalar => const { &[mat(A, B), mat(A, B), FLOAT] },
        VectorTimesMatrix => const { &[vec(B), vec(A), mat(A, B)] },
        MatrixTimesVector => const { &[vec(A), mat(A, B), vec(B)] },
        MatrixTimesMatrix => const { &[mat(A, C), mat(A, B), mat(B, C)] },
        OuterProduct => const { &[mat(A, B), vec(A), vec(B)] },
        Transpose => const { &[mat(A, B), mat(B, A)] },

        IsHelperInvocationEXT => &[BOOL],
        Any | All => &[BOOL, BVEC],
        IsNan | IsInf => &[BOOLS, FLOATS],
        LogicalNot => &[BOOLS; 2],
        LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd => &[BOOLS; 3],
        IEqual | INotEqual | UGreaterThan | SGreaterThan | UGreaterThanEqual | SGreaterThanEqual
        | ULessThan | SLessThan | ULessThanEqual | SLessThanEqual => &[BOOLS, INTS, INTS],
        FOrdEqual | FUnordEqual | FOrdNotEqual | FUnordNotEqual | FOrdLessThan | FUnordLessThan
        | FOrdGreaterThan | FUnordGreaterThan | FOrdLessThanEqual | FUnordLessThanEqual
        | FOrdGreaterThanEqual | FUnordGreaterThanEqual => &[BOOLS, FLOATS, FLOATS],

        _ => return None,
    })
}

#[rustfmt::skip]
fn glsl(op: GlslStd450Op) -> Option<Signature> {
    use GlslStd450Op::*;
    Some(match op {
        Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Radians | Degrees | Sin
        | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Exp | Log
        | Exp2 | Log2 | Sqrt | InverseSqrt | Normalize => &[FLOATS; 2],
        Atan2 | Pow | FMin | FMax | NMin | NMax | Step | Reflect => &[FLOATS; 3],
        FClamp | NClamp | FMix | SmoothStep | Fma | FaceForward => &[FLOATS; 4],
        SAbs | SSign | FindILsb | FindSMsb | FindUMsb => &[INTS; 2],
        UMin | SMin | UMax | SMax => &[INTS; 3],
        UClamp | SClamp => &[INTS; 4],

        Length => &[FLOAT, FLOATS],
        Distance => &[FLOAT, FLOATS, FLOATS],
        Cross => &[VEC3; 3],
        Refract => &[FLOATS, FLOATS, FLOATS, FLOAT],
        Determinant => const { &[FLOAT, mat(A, A)] },
        MatrixInverse => const { &[mat(A, A); 2] },

        Modf => &[FLOATS, FLOATS, PointerTo(&FLOATS)],
        ModfStruct => &[Pair(&FLOATS, &FLOATS), FLOATS],
        Frexp => &[FLOATS, FLOATS, PointerTo(&INTS)],
        FrexpStruct => &[Pair(&FLOATS, &INTS), FLOATS],
        Ldexp => &[FLOATS, FLOATS, INTS],
        PackSnorm4x8 | PackUnorm4x8 => &[INT, VEC4],
        PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => &[INT, VEC2],
        UnpackSnorm4x8 | UnpackUnorm4x8 => &[VEC4, INT],
        UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => &[VEC2, INT],

        // The rest need doubles or `InterpolationFunction`, or are reserved.
        _ => return None,
    })
}

/// Of an instruction with no signature, such as an atomic, only the ids have been checked.
pub(super) fn check_core(op: Op, result: Word, operands: &[Operand], all: &Definitions) -> Rule {
    core(op).map_or(Ok(()), |signature| check(signature, result, operands, all))
}

pub(super) fn check_glsl(
    number: u32,
    result: Word,
    operands: &[Operand],
    all: &Definitions,
) -> Rule {
    let signature = GlslStd450Op::from_u32(number).and_then(glsl);
    let signature = signature.ok_or("GLSL.std.450 has no such instruction for this module")?;
    check(signature, result, operands, all)
}

fn check(signature: Signature, result: Word, operands: &[Operand], all: &Definitions) -> Rule {
    require(signature.len() == 1 + operands.len(), "it has the wrong number of operands")?;
    let mut matcher = Matcher { all, first: None, letters: [None; 4] };
    require(matcher.matches(signature[0], result), WRONG_RESULT)?;
    signature[1..].iter().zip(operands).try_for_each(|(&pattern, operand)| {
        require(matcher.matches(pattern, all.type_of(operand)?), WRONG_OPERAND)
    })
}

/// What the types so far have made of a signature's unknowns.
struct Matcher<'a> {
    all: &'a Definitions<'a>,
    first: Option<Word>,
    letters: [Option<u32>; 4],
}

impl Matcher<'_> {
    fn matches(&mut self, pattern: Pattern, of_type: Word) -> bool {
        match (pattern, self.all.as_type(of_type)) {
            (Same, _) => self.first == Some(of_type),
            (Pattern::Numeric(scalars, rows, columns), Ok(Type::Numeric(shape, _))) => {
                self.first.get_or_insert(of_type);
                scalars.contains(&shape.scalar)
                    && self.counts(rows, shape.rows)
                    && self.counts(columns, shape.columns)
            }
            (PointerTo(&pattern), Ok(Type::Pointer(_, pointee))) => self.matches(pattern, pointee),
            (Pair(&a, &b), Ok(Type::Struct([first, second]))) => {
                word(first).is_ok_and(|it| self.matches(a, it))
                    && word(second).is_ok_and(|it| self.matches(b, it))
            }
            _ => false,
        }
    }

    fn counts(&mut self, count: Count, actual: u32) -> bool {
        let (letter, least) = match count {
            Exactly(expected) => return actual == expected,
            N => (0, 1),
            A => (1, 2),
            B => (2, 2),
            C => (3, 2),
        };
        actual >= least && *self.letters[letter].get_or_insert(actual) == actual
    }
}
