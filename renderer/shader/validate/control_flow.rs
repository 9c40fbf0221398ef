//! A function's blocks: where they branch, and that they nest as selections and loops.

use rspirv::dr::{Block, Instruction};
use rspirv::spirv::{Op, Word};
use rustc_hash::FxHashMap;

use super::graph::Dominators;
use super::rules::{Checked, Rule, at, require, word_at};

/// Blocks are numbered in the order that they appear.
pub(super) struct ControlFlow {
    numbers: FxHashMap<Word, usize>,
    /// For each block, in ascending order.
    pub predecessors: Vec<Vec<usize>>,
    pub dominators: Dominators,
}

/// How a block ends.
struct Ending<'a> {
    terminator: &'a Instruction,
    /// In ascending order, each once.
    targets: Vec<usize>,
    /// Of a block that is the header of a selection or a loop.
    merge: Option<usize>,
    /// Of a loop's header.
    continue_target: Option<usize>,
}

/// The innermost selection, loop or continue construct round a block, by what may end it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Construct {
    merge: Option<usize>,
    /// Of the innermost switch within the innermost loop.
    switch_merge: Option<usize>,
    loop_merge: Option<usize>,
    continue_target: Option<usize>,
    is_continuing: bool,
}

/// Line numbers, which may come between any two instructions.
pub(super) fn is_line(instruction: &Instruction) -> bool {
    matches!(instruction.class.opcode, Op::Line | Op::NoLine)
}

impl ControlFlow {
    pub fn new(blocks: &[Block]) -> Checked<Self> {
        let numbers = FxHashMap::from_iter(blocks.iter().filter_map(Block::label_id).zip(0..));
        let endings = blocks.iter().map(|block| Ending::of(block, &numbers));
        let endings = endings.collect::<Checked<Vec<_>>>()?;
        let successors = Vec::from_iter(endings.iter().map(|it| it.targets.clone()));
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (block, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&target| predecessors[target].push(block));
        }
        let dominators = Dominators::new(&successors);
        require(predecessors[0].is_empty(), "a function's first block is a branch's target")?;
        let is_in_order = dominators.immediate.iter().zip(0..).all(|(&it, block)| it <= block);
        require(is_in_order, "a block comes before one that dominates it")?;
        check_structure(&endings)?;
        Ok(Self { numbers, predecessors, dominators })
    }

    pub fn block(&self, label: Word) -> Option<usize> {
        self.numbers.get(&label).copied()
    }
}

impl<'a> Ending<'a> {
    fn of(block: &'a Block, numbers: &FxHashMap<Word, usize>) -> Checked<Self> {
        let number =
            |label| numbers.get(&label).copied().ok_or("it names no block of its function");
        let mut backwards = block.instructions.iter().rev().filter(|it| !is_line(it)).peekable();
        let terminator = backwards.next().ok_or("a block is empty")?;
        let op = terminator.class.opcode;
        let labels = match op {
            Op::Branch => &terminator.operands[..],
            Op::BranchConditional | Op::Switch => &terminator.operands[1..],
            _ => &[],
        };
        let targets = labels.iter().filter_map(|it| it.id_ref_any()).map(number);
        let mut targets = at(terminator, targets.collect::<Rule<Vec<_>>>())?;
        targets.sort_unstable();
        targets.dedup();

        let header = backwards.next_if(|it| match it.class.opcode {
            Op::LoopMerge => matches!(op, Op::Branch | Op::BranchConditional),
            Op::SelectionMerge => matches!(op, Op::BranchConditional | Op::Switch),
            _ => false,
        });
        let is_merge =
            |it: &&Instruction| matches!(it.class.opcode, Op::LoopMerge | Op::SelectionMerge);
        if let Some(stray) = backwards.find(is_merge) {
            return at(stray, Err("it must come just before a branch of its kind"));
        }
        let label = |header, position| at(header, word_at(header, position).and_then(number));
        let merge = header.map(|it| label(it, 0)).transpose()?;
        let of_loop = header.filter(|it| it.class.opcode == Op::LoopMerge);
        let continue_target = of_loop.map(|it| label(it, 1)).transpose()?;
        Ok(Self { terminator, targets, merge, continue_target })
    }

    /// The construct that its branches start in, given the one round its block.
    fn inner(&self, outer: Construct) -> Construct {
        let Self { merge, continue_target, .. } = *self;
        match self.terminator.class.opcode {
            _ if merge.is_none() => outer,
            _ if continue_target.is_some() => {
                Construct { merge, loop_merge: merge, continue_target, ..Construct::default() }
            }
            Op::Switch => Construct { merge, switch_merge: merge, ..outer },
            _ => Construct { merge, ..outer },
        }
    }
}

/// The rules of structured control flow. They speak of *structural* dominance, in which a header
/// also has edges to its merge block and its continue target.
fn check_structure(endings: &[Ending]) -> Checked {
    let edges = |it: &Ending| {
        Vec::from_iter(it.targets.iter().copied().chain(it.merge).chain(it.continue_target))
    };
    let dominators = Dominators::new(&Vec::from_iter(endings.iter().map(edges)));
    let Dominators { search, immediate, .. } = &dominators;

    // A block is in its dominator's construct, unless it is where that one merges or continues.
    let mut constructs = vec![Construct::default(); endings.len()];
    for &block in &search.preorder[1..] {
        let (above, outer) = (&endings[immediate[block]], constructs[immediate[block]]);
        constructs[block] = match Some(block) {
            it if it == above.merge => outer,
            it if it == above.continue_target => {
                Construct { is_continuing: true, ..above.inner(outer) }
            }
            _ => above.inner(outer),
        };
    }

    let mut back_edges = vec![0; endings.len()];
    for &block in &search.preorder {
        let ending @ Ending { merge, continue_target, terminator, .. } = &endings[block];
        let inner = ending.inner(constructs[block]);
        let exits = [inner.merge, inner.switch_merge, inner.loop_merge, inner.continue_target];
        let mut check = || {
            let is_owned = |it: usize| it != 0 && immediate[it] == block;
            require(
                merge.is_none_or(is_owned)
                    && continue_target.is_none_or(|it| is_owned(it) || it == block),
                "a header must dominate its merge block and its continue target",
            )?;
            require(
                merge.is_none() || merge != continue_target,
                "a loop merges where it continues",
            )?;
            let mut choices = 0;
            for &target in &ending.targets {
                if search.is_ancestor(target, block) {
                    let from = endings[target].continue_target;
                    let closes_loop = from.is_some_and(|from| dominators.dominates(from, block));
                    require(closes_loop, "only a loop's continue construct may branch back")?;
                    back_edges[target] += 1;
                } else if !exits.contains(&Some(target)) {
                    require(constructs[target] == inner, "it branches into or out of a construct")?;
                    choices += usize::from(immediate[target] == block);
                }
            }
            let needs_merge = choices > 1 || terminator.class.opcode == Op::Switch;
            require(merge.is_some() || !needs_merge, "a selection has no merge block")
        };
        at(terminator, check())?;
    }
    let mut loops = search.preorder.iter().filter(|&&it| endings[it].continue_target.is_some());
    Ok(require(loops.all(|&it| back_edges[it] == 1), "a loop must have one back edge")?)
}
