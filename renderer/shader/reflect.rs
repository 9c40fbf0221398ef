//! Reads from SPIR-V what a shader expects of the world outside it.

use rspirv::binary::{Consumer, ParseAction, ParseResult};
use rspirv::dr::{Instruction, Loader, Module, ModuleHeader, Operand};
use rspirv::spirv::{
    self, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat, Op,
    StorageClass, Word,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::validate::{check_layout, validate};
use super::{Binding, BindingKind, Dimension, Interface, Member, Scalar, Stage, Varying};
use crate::renderer::error::{INTERFACE_VERSION, ShaderError};

type Result<T> = std::result::Result<T, ShaderError>;

const INTERFACE_VERSION_ID: u32 = 1000;

/// Every Vulkan device has this many locations between its stages.
const LOCATIONS: u32 = 16;

/// What every Vulkan 1.3 device can do.
const CAPABILITIES: &[Capability] = &[
    Capability::Shader,
    Capability::Matrix,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::DemoteToHelperInvocation,
    Capability::StorageImageExtendedFormats,
];

/// What an effect is checked for, since a device may lack it.
const CUBE_ARRAYS: [Capability; 2] = [Capability::SampledCubeArray, Capability::ImageCubeArray];

/// The words of a SPIR-V file of either byte order.
pub(super) fn spirv_words(bytes: &[u8]) -> Result<Box<[u32]>> {
    let read = match bytes.first_chunk().map(|&magic| u32::from_le_bytes(magic)) {
        Some(spirv::MAGIC_NUMBER) => u32::from_le_bytes,
        Some(magic) if magic.swap_bytes() == spirv::MAGIC_NUMBER => u32::from_be_bytes,
        _ => return Err(ShaderError::NotSpirv),
    };
    let (whole, rest) = bytes.as_chunks();
    if !rest.is_empty() {
        return Err(damaged("it ends in the middle of an instruction"));
    }
    Ok(whole.iter().map(|&word| read(word)).collect())
}

/// rspirv's own loader has no place for `OpExecutionModeId`, in which SPIR-V 1.6 gives a workgroup's size.
fn parse(words: &[u32]) -> ParseResult<Module> {
    struct WithModeIds(Loader, Vec<Instruction>);
    impl Consumer for WithModeIds {
        fn initialize(&mut self) -> ParseAction {
            self.0.initialize()
        }
        fn finalize(&mut self) -> ParseAction {
            self.0.finalize()
        }
        fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
            self.0.consume_header(header)
        }
        fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
            if instruction.class.opcode != Op::ExecutionModeId {
                return self.0.consume_instruction(instruction);
            }
            self.1.push(instruction);
            ParseAction::Continue
        }
    }
    let mut loader = WithModeIds(Loader::new(), Vec::new());
    rspirv::binary::parse_words(words, &mut loader)?;
    let mut module = loader.0.module();
    module.execution_modes.extend(loader.1);
    Ok(module)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Validation {
    Needed,
    Done,
}

/// Refuses a module that is malformed, or that needs what the renderer does not offer.
pub(super) fn reflect(words: &[u32], validation: Validation) -> Result<Interface> {
    check_layout(words).map_err(damaged)?;
    let module = parse(words).map_err(damaged)?;
    let index = Index::new(&module);
    if validation == Validation::Needed {
        index.check_requirements()?;
    }

    if module.functions.is_empty() {
        return Err(damaged("its code is missing"));
    }
    let [entry] = &module.entry_points[..] else {
        return Err(ShaderError::EntryPoints(module.entry_points.len()));
    };
    let [Operand::ExecutionModel(model), _, Operand::LiteralString(name), variables @ ..] =
        &entry.operands[..]
    else {
        return Err(damaged("its entry point is incomplete"));
    };
    let stage = match model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        other => return Err(ShaderError::Unsupported(format!("the {other:?} stage"))),
    };
    if validation == Validation::Needed {
        validate(&module).map_err(damaged)?;
    }

    let variables = FxHashSet::from_iter(variables.iter().filter_map(Operand::id_ref_any));
    let (mut inputs, mut outputs, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
    let mut shared_bytes = 0_u32;
    for variable in module.types_global_values.iter().filter(|i| i.class.opcode == Op::Variable) {
        let (Some(id), Some(pointer), Some(Operand::StorageClass(class))) =
            (variable.result_id, variable.result_type, variable.operands.first())
        else {
            return Err(damaged("a variable is incomplete"));
        };
        let of_type = index.operand(index.definition(pointer)?, 1)?;
        let listed = variables.contains(&id);
        match class {
            StorageClass::Input if listed => index.varyings(id, of_type, &mut inputs)?,
            StorageClass::Output if listed => index.varyings(id, of_type, &mut outputs)?,
            StorageClass::Input | StorageClass::Output | StorageClass::Private => {}
            StorageClass::Workgroup if stage == Stage::Compute => {
                shared_bytes = shared_bytes.saturating_add(index.packed_bytes(of_type));
            }
            _ if index.used.contains(&id) => bindings.push(index.binding(id, of_type, *class)?),
            _ => {}
        }
    }
    let discards = [Op::Kill, Op::TerminateInvocation, Op::DemoteToHelperInvocation];
    let affects_depth = module.all_inst_iter().any(|i| discards.contains(&i.class.opcode))
        || index.uses(BuiltIn::FragDepth)
        || index.uses(BuiltIn::SampleMask)
        || bindings.iter().any(|it| it.kind.writes());
    let mut capabilities = module.capabilities.iter().flat_map(|i| &i.operands);
    let (entry_point, writes_point_size) = (name.clone(), index.uses(BuiltIn::PointSize));
    Ok(Interface {
        stage,
        entry_point,
        inputs,
        outputs,
        bindings,
        writes_point_size,
        has_invariant_position: index.is_invariant(BuiltIn::Position),
        instructions: module.functions.iter().flat_map(|it| it.all_inst_iter()).count(),
        affects_depth,
        workgroup_size: if stage == Stage::Compute { index.workgroup_size()? } else { [1; 3] },
        shared_bytes,
        needs_cube_arrays: capabilities.any(|it| CUBE_ARRAYS.map(Operand::from).contains(it)),
    })
}

fn damaged(cause: impl ToString) -> ShaderError {
    ShaderError::Damaged(cause.to_string())
}

fn number(instruction: &Instruction, position: usize) -> Option<u32> {
    match instruction.operands.get(position)? {
        Operand::LiteralBit32(value) | Operand::IdRef(value) => Some(*value),
        Operand::BuiltIn(which) => Some(*which as u32),
        _ => None,
    }
}

/// A module, with its types, names and decorations looked up by id.
struct Index<'a> {
    module: &'a Module,
    definitions: FxHashMap<Word, &'a Instruction>,
    /// By id, and member of that struct if any.
    names: FxHashMap<(Word, Option<u32>), &'a str>,
    /// By id, and member of that struct if any. The value is 0 for one that takes no number.
    decorations: FxHashMap<(Word, Option<u32>, Decoration), u32>,
    /// The ids that the shader's code names.
    used: FxHashSet<Word>,
    /// The bytes of each type, with no padding.
    packed_bytes: FxHashMap<Word, u32>,
}

impl<'a> Index<'a> {
    fn new(module: &'a Module) -> Self {
        let globals = module.types_global_values.iter();
        let definitions = globals.filter_map(|i| Some((i.result_id?, i))).collect();
        // Backwards, so that the first of two names is kept.
        let names = module.debug_names.iter().rev().filter_map(|i| match i.operands.last()? {
            Operand::LiteralString(name) if !name.is_empty() => {
                Some(((number(i, 0)?, number(i, 1)), &name[..]))
            }
            _ => None,
        });
        let decorations = module.annotations.iter().filter_map(|annotation| {
            let of_member = annotation.class.opcode == Op::MemberDecorate;
            let at = 1 + usize::from(of_member);
            let Operand::Decoration(decoration) = annotation.operands.get(at)? else { return None };
            let member = number(annotation, 1).filter(|_| of_member);
            let value = number(annotation, at + 1).unwrap_or(0);
            Some(((number(annotation, 0)?, member, *decoration), value))
        });
        let code = module.functions.iter().flat_map(|function| function.all_inst_iter());
        let used = code.flat_map(|i| &i.operands).filter_map(Operand::id_ref_any).collect();
        let mut index = Self {
            module,
            definitions,
            names: names.collect(),
            decorations: decorations.collect(),
            used,
            packed_bytes: FxHashMap::default(),
        };
        // A type comes after its parts.
        for of_type in module.types_global_values.iter().filter(|i| i.class.opcode.is_type()) {
            let part = |n| index.operand(of_type, n).map_or(0, |it| index.packed_bytes(it));
            let bytes = match of_type.class.opcode {
                Op::TypeStruct => {
                    (0..of_type.operands.len()).map(part).fold(0, u32::saturating_add)
                }
                Op::TypeArray => part(0).saturating_mul(index.array_length(of_type).unwrap_or(1)),
                Op::TypeVector | Op::TypeMatrix => {
                    part(0).saturating_mul(number(of_type, 1).unwrap_or(0))
                }
                _ => 4,
            };
            index.packed_bytes.extend(of_type.result_id.map(|id| (id, bytes)));
        }
        index
    }

    fn packed_bytes(&self, of_type: &Instruction) -> u32 {
        of_type.result_id.and_then(|id| self.packed_bytes.get(&id).copied()).unwrap_or(0)
    }

    /// The constant that is marked as the size takes the place of the execution mode.
    fn workgroup_size(&self) -> Result<[u32; 3]> {
        let is_size = |id| {
            self.decoration(id, None, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
        };
        let constant =
            self.module.types_global_values.iter().find(|i| i.result_id.is_some_and(is_size));
        let sizes = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId].map(Operand::from);
        let mode = self.module.execution_modes.iter().find(|i| sizes.contains(&i.operands[1]));
        let sides = constant.map(|i| &i.operands[..]).or(mode.map(|i| &i.operands[2..]));
        let side = |operand: &Operand| match *operand {
            Operand::LiteralBit32(side) => Some(side),
            Operand::IdRef(id) => {
                let constant = self.definition(id).ok()?;
                let of_type = self.definition(constant.result_type?).ok()?;
                let is_number = matches!(constant.class.opcode, Op::Constant | Op::SpecConstant);
                number(constant, 0).filter(|_| is_number && of_type.class.opcode == Op::TypeInt)
            }
            _ => None,
        };
        let sides = sides.into_iter().flatten().map_while(side).take_while(|&it| it > 0);
        Vec::from_iter(sides).try_into().map_err(|_| damaged("its workgroup has no size"))
    }

    fn check_requirements(&self) -> Result<()> {
        let module = self.module;
        let (major, minor) = module.header.as_ref().map_or((0, 0), |header| header.version());
        if major != 1 || minor > 6 {
            return Err(ShaderError::Unsupported(format!("SPIR-V {major}.{minor}")));
        }
        for operand in module.capabilities.iter().flat_map(|i| &i.operands) {
            if let Operand::Capability(needed) = operand
                && !CAPABILITIES.contains(needed)
                && !CUBE_ARRAYS.contains(needed)
            {
                return Err(ShaderError::Unsupported(format!("the capability {needed:?}")));
            }
        }

        let version = module.types_global_values.iter().find_map(|constant| {
            let id = self.decoration(constant.result_id?, None, Decoration::SpecId)?;
            number(constant, 0).filter(|_| id == INTERFACE_VERSION_ID)
        });
        match version {
            Some(version) if version > INTERFACE_VERSION => Err(ShaderError::TooNew(version)),
            _ => Ok(()),
        }
    }

    fn decoration(&self, id: Word, member: Option<u32>, which: Decoration) -> Option<u32> {
        self.decorations.get(&(id, member, which)).copied()
    }

    fn is_invariant(&self, which: BuiltIn) -> bool {
        self.decorations.iter().any(|(&(id, member, decoration), &value)| {
            (decoration, value) == (Decoration::BuiltIn, which as u32)
                && self.decoration(id, member, Decoration::Invariant).is_some()
        })
    }

    /// Whether the code touches this built-in, as a variable or as a member of a block.
    fn uses(&self, which: BuiltIn) -> bool {
        let is_it =
            |id, member| self.decoration(id, member, Decoration::BuiltIn) == Some(which as u32);
        let selects_it = |chain: &Instruction| {
            let defined = |id| self.definition(id).ok();
            let pointer = defined(defined(number(chain, 0)?)?.result_type?)?;
            Some(is_it(number(pointer, 1)?, Some(number(defined(number(chain, 1)?)?, 0)?)))
        };
        let mut chains = (self.module.all_inst_iter())
            .filter(|i| matches!(i.class.opcode, Op::AccessChain | Op::InBoundsAccessChain));
        self.used.iter().any(|&id| is_it(id, None)) || chains.any(|i| selects_it(i) == Some(true))
    }

    fn definition(&self, id: Word) -> Result<&'a Instruction> {
        self.definitions.get(&id).copied().ok_or_else(|| damaged("a type is missing"))
    }

    /// The type or constant that an operand names.
    fn operand(&self, of: &Instruction, position: usize) -> Result<&'a Instruction> {
        self.definition(number(of, position).unwrap_or(0))
    }

    fn array_length(&self, array: &Instruction) -> Result<u32> {
        let length = number(self.operand(array, 1)?, 0).filter(|&length| length > 0);
        length.ok_or_else(|| ShaderError::Unsupported("an array of computed length".into()))
    }

    /// The variable's name, or else its type's. Optimised shaders have neither.
    fn name(&self, variable: Word, of_type: &Instruction) -> String {
        let named = |id: Option<Word>| self.names.get(&(id?, None)).copied();
        named(Some(variable)).or_else(|| named(of_type.result_id)).unwrap_or("(unnamed)").into()
    }

    fn varyings(&self, id: Word, of_type: &Instruction, out: &mut Vec<Varying>) -> Result<()> {
        let is_built_in = |id, member| self.decoration(id, member, Decoration::BuiltIn).is_some();
        if is_built_in(id, None) || of_type.result_id.is_some_and(|t| is_built_in(t, Some(0))) {
            return Ok(());
        }
        let mut next = Varying {
            name: self.name(id, of_type),
            location: self.decoration(id, None, Decoration::Location).unwrap_or(0),
            first_component: self.decoration(id, None, Decoration::Component).unwrap_or(0),
            components: 1,
            scalar: Scalar::Float,
        };
        self.flatten(of_type, &mut next, out, 0)
    }

    /// Adds a varying for each location of the type, starting at `next.location`.
    fn flatten(
        &self,
        of_type: &Instruction,
        next: &mut Varying,
        out: &mut Vec<Varying>,
        depth: u32,
    ) -> Result<()> {
        check_depth(depth)?;
        if out.len() > 4 * LOCATIONS as usize {
            return Err(damaged("its locations overlap"));
        }
        let repeats = match of_type.class.opcode {
            Op::TypeMatrix => number(of_type, 1).unwrap_or(0),
            Op::TypeArray => self.array_length(of_type)?,
            Op::TypeStruct if !of_type.operands.is_empty() => {
                for member in 0..of_type.operands.len() {
                    let id = of_type.result_id.unwrap_or(0);
                    let own = self.decoration(id, Some(member as u32), Decoration::Location);
                    next.location = own.unwrap_or(next.location);
                    self.flatten(self.operand(of_type, member)?, next, out, depth + 1)?;
                }
                return Ok(());
            }
            _ => {
                if next.location >= LOCATIONS {
                    let what = format!("a location past {} for `{}`", LOCATIONS - 1, next.name);
                    return Err(ShaderError::Unsupported(what));
                }
                let (scalar, components) = self.vector(of_type)?;
                out.push(Varying { scalar, components, ..next.clone() });
                next.location += 1;
                return Ok(());
            }
        };
        let element = self.operand(of_type, 0)?;
        (0..repeats.max(1)).try_for_each(|_| self.flatten(element, next, out, depth + 1))
    }

    fn vector(&self, of_type: &Instruction) -> Result<(Scalar, u32)> {
        let (component, count) = match of_type.class.opcode {
            Op::TypeVector => (self.operand(of_type, 0)?, number(of_type, 1).unwrap_or(0)),
            _ => (of_type, 1),
        };
        match (component.class.opcode, number(component, 1)) {
            (Op::TypeFloat, _) => Ok((Scalar::Float, count)),
            (Op::TypeInt, Some(1)) => Ok((Scalar::Int, count)),
            (Op::TypeInt, _) => Ok((Scalar::Uint, count)),
            _ => Err(damaged("a number was expected in an input, output or uniform")),
        }
    }

    fn binding(&self, id: Word, of_type: &Instruction, class: StorageClass) -> Result<Binding> {
        let name = self.name(id, of_type);
        let decoration = |id, which| self.decoration(id, None, which);
        let (Some(set), Some(binding)) =
            (decoration(id, Decoration::DescriptorSet), decoration(id, Decoration::Binding))
        else {
            return Err(ShaderError::Unsupported(format!("{class:?} storage for `{name}`")));
        };
        let [is_block, is_old_buffer] = [Decoration::Block, Decoration::BufferBlock]
            .map(|which| of_type.result_id.and_then(|id| decoration(id, which)).is_some());
        let is_read_only =
            |id, member| self.decoration(id, member, Decoration::NonWritable).is_some();
        let storage = || {
            let mut members = 0..of_type.operands.len() as u32;
            let block = of_type.result_id.unwrap_or(0);
            let writes = !is_read_only(id, None) && members.any(|n| !is_read_only(block, Some(n)));
            self.extent(of_type, None, 0).map(|bytes| BindingKind::Storage { bytes, writes })
        };
        let kind = match class {
            StorageClass::StorageBuffer if is_block => storage()?,
            StorageClass::Uniform if is_old_buffer => storage()?,
            StorageClass::Uniform if is_block => {
                BindingKind::Uniform { bytes: self.extent(of_type, None, 0)? }
            }
            _ if of_type.class.opcode == Op::TypeSampledImage => {
                self.texture(self.operand(of_type, 0)?)?
            }
            _ if of_type.class.opcode == Op::TypeImage && number(of_type, 5) == Some(2) => {
                let format = of_type.operands.get(6).and_then(storage_format).ok_or_else(|| {
                    ShaderError::Unsupported(format!("a storage image of this format for `{name}`"))
                })?;
                let writes = !is_read_only(id, None);
                dimension(of_type).map_or(BindingKind::Other, |dimension| BindingKind::Image {
                    dimension,
                    format,
                    writes,
                })
            }
            _ => BindingKind::Other,
        };
        let count = if matches!(kind, BindingKind::Uniform { .. }) {
            of_type.operands.len() as u32
        } else {
            0
        };
        let members = (0..count).map(|n| self.member(of_type, n)).collect::<Result<_>>()?;
        Ok(Binding { name, set, binding, kind, members })
    }

    fn member(&self, block: &Instruction, n: u32) -> Result<Member> {
        let id = block.result_id.unwrap_or(0);
        let name = self.names.get(&(id, Some(n))).map(|&name| name.into());
        let offset = self.decoration(id, Some(n), Decoration::Offset).unwrap_or(0);
        Ok(Member {
            name,
            offset,
            bytes: self.extent(self.operand(block, n as usize)?, Some((id, n)), 1)?,
        })
    }

    fn texture(&self, image: &Instruction) -> Result<BindingKind> {
        let (scalar, compares) =
            (self.vector(self.operand(image, 0)?)?.0, number(image, 2) == Some(1));
        let kind = |dimension| BindingKind::Texture { dimension, scalar, compares };
        Ok(dimension(image).map_or(BindingKind::Other, kind))
    }

    /// The bytes from the start of a uniform's type to the end of its last number. `member` is
    /// the struct member that has the type, since a matrix's layout is recorded there.
    fn extent(
        &self,
        of_type: &Instruction,
        member: Option<(Word, u32)>,
        depth: u32,
    ) -> Result<u32> {
        check_depth(depth)?;
        let id = of_type.result_id.unwrap_or(0);
        let on_member = |which| member.and_then(|(id, n)| self.decoration(id, Some(n), which));
        let run = |count: u32, stride: Option<u32>, last: u32| {
            count.saturating_sub(1).saturating_mul(stride.unwrap_or(0)).saturating_add(last)
        };
        Ok(match of_type.class.opcode {
            Op::TypeStruct => {
                let offset = |n| self.decoration(id, Some(n), Decoration::Offset).unwrap_or(0);
                let last =
                    (0..of_type.operands.len() as u32).max_by_key(|&n| offset(n)).unwrap_or(0);
                let inner = self.operand(of_type, last as usize)?;
                offset(last).saturating_add(self.extent(inner, Some((id, last)), depth + 1)?)
            }
            Op::TypeArray => run(
                self.array_length(of_type)?,
                self.decoration(id, None, Decoration::ArrayStride),
                self.extent(self.operand(of_type, 0)?, member, depth + 1)?,
            ),
            Op::TypeRuntimeArray => 0,
            Op::TypeMatrix => {
                let columns = number(of_type, 1).unwrap_or(0);
                let (_, rows) = self.vector(self.operand(of_type, 0)?)?;
                let by_rows = on_member(Decoration::RowMajor).is_some();
                let (vectors, length) = if by_rows { (rows, columns) } else { (columns, rows) };
                run(vectors, on_member(Decoration::MatrixStride), length.saturating_mul(4))
            }
            _ => self.vector(of_type)?.1.saturating_mul(4),
        })
    }
}

fn check_depth(depth: u32) -> Result<()> {
    if depth > 32 {
        return Err(ShaderError::Unsupported("types nested more than 32 deep".into()));
    }
    Ok(())
}

/// That of an image type, unless no texture has it.
fn dimension(image: &Instruction) -> Option<Dimension> {
    let [is_array, is_multisampled] = [3, 4].map(|at| number(image, at) == Some(1));
    match (image.operands.get(1)?, is_array) {
        _ if is_multisampled => None,
        (Operand::Dim(Dim::Dim2D), false) => Some(Dimension::D2),
        (Operand::Dim(Dim::Dim2D), true) => Some(Dimension::D2Array),
        (Operand::Dim(Dim::DimCube), false) => Some(Dimension::Cube),
        (Operand::Dim(Dim::DimCube), true) => Some(Dimension::CubeArray),
        (Operand::Dim(Dim::Dim3D), false) => Some(Dimension::D3),
        _ => None,
    }
}

/// Vulkan's number for a storage image's format, if a texture can have it.
#[rustfmt::skip]
fn storage_format(format: &Operand) -> Option<u32> {
    use ImageFormat::*;
    let Operand::ImageFormat(format) = format else { return None };
    Some(match format {
        R8 => 9, R8Snorm => 10, R8ui => 13, R8i => 14,
        Rg8 => 16, Rg8Snorm => 17, Rg8ui => 20, Rg8i => 21,
        Rgba8 => 37, Rgba8Snorm => 38, Rgba8ui => 41, Rgba8i => 42,
        R16 => 70, R16ui => 74, R16i => 75, R16f => 76,
        Rg16 => 77, Rg16ui => 81, Rg16i => 82, Rg16f => 83,
        Rgba16 => 91, Rgba16ui => 95, Rgba16i => 96, Rgba16f => 97,
        R32ui => 98, R32i => 99, R32f => 100,
        Rg32ui => 101, Rg32i => 102, Rg32f => 103,
        Rgba32ui => 107, Rgba32i => 108, Rgba32f => 109,
        Rgb10A2 => 64, R11fG11fB10f => 122,
        _ => return None,
    })
}
