//! Rewrites a fragment shader so that it tells whether a draw reaches a pixel. It still runs all of
//! its own code, so it discards what it would have. The new entry point is:
//!
//! ```glsl
//! void main() {
//!     if (probe.demand >= SURVIVES) old_main();
//!     uint last_opaque = tables[probe.start + y * probe.width + x];
//!     if (probe.demand >= COLORS && is_clear(pixel)) discard;
//!     if (probe.demand >= UNCOVERED && last_opaque > probe.number) discard;
//!     pixel = is_opaque(pixel) ? probe.color : vec4(0.0);
//! }
//! ```

use bytemuck::{Pod, Zeroable};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Error, Instruction, Module, Operand};
use rspirv::spirv::{
    BuiltIn, Decoration, ExecutionMode, FunctionControl, Op, SelectionControl, StorageClass, Word,
};

use crate::renderer::data::Blend;
use crate::renderer::error::limits::MAX_COLOR_TARGETS;
use crate::renderer::shader::{FRAME_DATA, Scalar, Shader, Varying};

/// What a fragment must do to count. Each asks for more than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ProbeTest {
    Exists,
    /// Its shader does not discard it.
    Survives,
    /// It is not fully transparent.
    Colors,
    /// No later draw is opaque there.
    Uncovered,
}

/// The push constants.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ProbeConstants {
    /// The draw's number, as three bytes, and 1.
    pub color: [f32; 4],
    pub number: u32,
    pub test: u32,
    /// Where in the tables the last opaque draw of each pixel is listed, and the length of a row.
    pub start: u32,
    pub width: u32,
}

/// Below this a colour changes no byte of a picture. It is compared with squares.
const FAINT: f32 = 1e-4;
/// From this alpha on, nothing shows through.
const SOLID: f32 = 1.0 - FAINT;

impl Shader {
    /// `blend` is how its colour is used. With `None` only its depth is, and so it is opaque.
    pub(crate) fn for_probing(
        &self,
        blend: Option<Blend>,
        has_color: bool,
    ) -> Result<Self, String> {
        let module = rspirv::dr::load_words(self.words()).map_err(|error| error.to_string())?;
        let mut interface = self.interface().clone();
        let mut code = Builder::new_from_module(module);
        if free_first_location(&mut code)
            && interface.outputs.iter().any(|it| it.location as usize + 1 == MAX_COLOR_TARGETS)
        {
            return Err(format!("{} has too many outputs to be explained", self.name()));
        }
        wrap(&mut code, blend, has_color).map_err(|error| error.to_string())?;
        let (name, scalar) = ("pixel".into(), Scalar::Float);
        interface.outputs =
            vec![Varying { name, location: 0, first_component: 0, components: 4, scalar }];
        Ok(self.rewritten(code.module().assemble().into(), interface))
    }
}

/// Unless the output at location 0 is a `vec4`, moves all outputs up by one, and returns whether it did. With no
/// target there, they go nowhere.
fn free_first_location(code: &mut Builder) -> bool {
    let float = code.type_float(32, None);
    let vec4 = code.type_vector(float, 4);
    let pointer = code.type_pointer(None, StorageClass::Output, vec4);
    let Module { types_global_values, annotations, .. } = code.module_mut();
    let outputs = types_global_values.iter().filter(|it| {
        it.class.opcode == Op::Variable && it.operands[0] == StorageClass::Output.into()
    });
    let type_of = |target: &Operand| {
        outputs.clone().find(|it| it.result_id == target.id_ref_any())?.result_type
    };
    let is_location = |it: &Instruction| it.operands.get(1) == Some(&Decoration::Location.into());
    let is_in_the_way = annotations.iter().filter(|it| is_location(it)).any(|it| {
        it.operands[2] == 0_u32.into() && type_of(&it.operands[0]).is_some_and(|it| it != pointer)
    });
    for it in annotations
        .iter_mut()
        .filter(|it| is_in_the_way && is_location(it) && type_of(&it.operands[0]).is_some())
    {
        it.operands[2] = (it.operands[2].unwrap_literal_bit32() + 1).into();
    }
    is_in_the_way
}

fn wrap(code: &mut Builder, blend: Option<Blend>, has_color: bool) -> Result<(), Error> {
    let (void, bool) = (code.type_void(), code.type_bool());
    let (uint, float) = (code.type_int(32, 0), code.type_float(32, None));
    let (vec3, vec4) = (code.type_vector(float, 3), code.type_vector(float, 4));
    let numbers = [0, 1, 2, 3, 4].map(|it| code.constant_bit32(uint, it));
    let [zero, one, faint, solid] =
        [0.0, 1.0, FAINT * FAINT, SOLID].map(|it: f32| code.constant_bit32(float, it.to_bits()));
    let (yes, no) = (code.constant_true(bool), code.constant_false(bool));

    // Storage buffers have their own class from 1.3, and from 1.4 the entry point lists everything.
    let version = code.version().max(Some((1, 3))).unwrap_or_default();
    code.set_version(version.0, version.1);
    let place = [Decoration::BuiltIn.into(), BuiltIn::FragCoord.into()];
    let place = variable(code, StorageClass::Input, vec4, place);
    let pixel =
        variable(code, StorageClass::Output, vec4, [Decoration::Location.into(), 0_u32.into()]);
    let members = [(vec4, 0), (uint, 16), (uint, 20), (uint, 24), (uint, 28)];
    let probe = block(code, StorageClass::PushConstant, &members);
    let words = code.id();
    code.type_runtime_array_id(Some(words), uint);
    code.decorate(words, Decoration::ArrayStride, [4_u32.into()]);
    let tables = block(code, StorageClass::StorageBuffer, &[(words, 0)]);
    code.decorate(tables, Decoration::DescriptorSet, [0_u32.into()]);
    code.decorate(tables, Decoration::Binding, [FRAME_DATA.into()]);
    code.decorate(tables, Decoration::NonWritable, []);

    let of_nothing = code.type_function(void, []);
    let main = code.begin_function(void, None, FunctionControl::NONE, of_nothing)?;
    let module = code.module_mut();
    // With early tests, what is discarded would still be counted.
    module
        .execution_modes
        .retain(|it| !it.operands.contains(&ExecutionMode::EarlyFragmentTests.into()));
    module.execution_modes.iter_mut().for_each(|it| it.operands[0] = Operand::IdRef(main));
    let entry = &mut module.entry_points[0].operands;
    let old_main = std::mem::replace(&mut entry[1], Operand::IdRef(main)).unwrap_id_ref();
    for used in
        [place, pixel].into_iter().chain([probe, tables].into_iter().filter(|_| version >= (1, 4)))
    {
        entry.extend(Some(Operand::IdRef(used)).filter(|it| !entry.contains(it)));
    }

    code.begin_block(None)?;
    let read = |code: &mut Builder, class, of_type, from, path: &[Word]| {
        let pointer = code.type_pointer(None, class, of_type);
        let part = code.access_chain(pointer, None, from, path.iter().copied())?;
        code.load(of_type, None, part, None, [])
    };
    let mut constants = [0; 5];
    for (member, value) in constants.iter_mut().enumerate() {
        *value =
            read(code, StorageClass::PushConstant, members[member].0, probe, &[numbers[member]])?;
    }
    let [color, number, test, start, width] = constants;
    let mut demands =
        |it: ProbeTest| code.u_greater_than_equal(bool, None, test, numbers[it as usize]);
    let (runs, must_color, must_be_uncovered) = (
        demands(ProbeTest::Survives)?,
        demands(ProbeTest::Colors)?,
        demands(ProbeTest::Uncovered)?,
    );
    when(code, runs, |code, after| {
        code.function_call(void, None, old_main, [])?;
        code.branch(after)
    })?;

    let output = code.load(vec4, None, pixel, None, [])?;
    let alpha = code.composite_extract(float, None, output, [3])?;
    let covers = code.f_ord_greater_than_equal(bool, None, alpha, solid)?;
    let (strength, is_opaque) = match blend {
        Some(_) if !has_color => (zero, no),
        None | Some(Blend::Opaque) => (one, yes),
        Some(Blend::Custom { .. }) => (one, no),
        Some(Blend::Alpha) => (code.f_mul(float, None, alpha, alpha)?, covers),
        Some(Blend::Premultiplied) => (code.dot(float, None, output, output)?, covers),
        Some(Blend::Additive) => {
            let light = code.vector_shuffle(vec3, None, output, output, [0, 1, 2])?;
            let light = code.vector_times_scalar(vec3, None, light, alpha)?;
            (code.dot(float, None, light, light)?, no)
        }
    };
    let is_clear = code.f_ord_less_than(bool, None, strength, faint)?;

    let place = code.load(vec4, None, place, None, [])?;
    let mut along = |axis| {
        let exact = code.composite_extract(float, None, place, [axis])?;
        code.convert_f_to_u(uint, None, exact)
    };
    let (x, y) = (along(0)?, along(1)?);
    let row = code.i_mul(uint, None, y, width)?;
    let row = code.i_add(uint, None, row, start)?;
    let index = code.i_add(uint, None, row, x)?;
    let last_opaque = read(code, StorageClass::StorageBuffer, uint, tables, &[numbers[0], index])?;
    let is_covered = code.u_greater_than(bool, None, last_opaque, number)?;

    for (is_asked, fails) in [(must_color, is_clear), (must_be_uncovered, is_covered)] {
        let is_out = code.logical_and(bool, None, is_asked, fails)?;
        when(code, is_out, |code, _| code.kill())?;
    }
    let share = code.select(float, None, is_opaque, one, zero)?;
    let mark = code.vector_times_scalar(vec4, None, color, share)?;
    code.store(pixel, mark, None, [])?;
    code.ret()?;
    code.end_function()
}

/// An `if`. `then` ends its own block, and is told where what follows begins.
fn when(
    code: &mut Builder,
    condition: Word,
    then: impl FnOnce(&mut Builder, Word) -> Result<(), Error>,
) -> Result<(), Error> {
    let (inside, after) = (code.id(), code.id());
    code.selection_merge(after, SelectionControl::NONE)?;
    code.branch_conditional(condition, inside, after, [])?;
    code.begin_block(Some(inside))?;
    then(code, after)?;
    code.begin_block(Some(after)).map(drop)
}

/// The variable that has this decoration, which is added if there is none.
fn variable(code: &mut Builder, class: StorageClass, of_type: Word, mark: [Operand; 2]) -> Word {
    let (module, pointer) = (code.module_ref().clone(), code.type_pointer(None, class, of_type));
    let is_marked = |id| {
        let wanted = [Operand::IdRef(id), mark[0].clone(), mark[1].clone()];
        module.annotations.iter().any(|it| it.operands == wanted)
    };
    let variables = module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
    let of_class = variables.filter(|it| it.operands[0] == class.into());
    of_class.filter_map(|it| it.result_id).find(|&id| is_marked(id)).unwrap_or_else(|| {
        let new = code.variable(pointer, None, class, None);
        code.decorate(new, mark[0].unwrap_decoration(), [mark[1].clone()]);
        new
    })
}

/// A new variable whose members have these types and offsets.
fn block(code: &mut Builder, class: StorageClass, members: &[(Word, u32)]) -> Word {
    let of_type = code.id();
    code.type_struct_id(Some(of_type), members.iter().map(|it| it.0));
    code.decorate(of_type, Decoration::Block, []);
    for (&(_, offset), member) in members.iter().zip(0..) {
        code.member_decorate(of_type, member, Decoration::Offset, [offset.into()]);
    }
    let pointer = code.type_pointer(None, class, of_type);
    code.variable(pointer, None, class, None)
}
