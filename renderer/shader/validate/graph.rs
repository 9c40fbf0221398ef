//! Reachability, cycles and dominators in a directed graph whose root is node 0.
//!
//! Dominators are found by Lengauer and Tarjan's algorithm, in O(edges × log nodes). Nothing here
//! recurses, since a module decides how deep the graph is.

const NONE: usize = usize::MAX;

/// A depth-first search from the root.
pub(super) struct Search {
    /// The nodes that it reached, in order.
    pub preorder: Vec<usize>,
    parent: Vec<usize>,
    /// For each node, its place in `preorder` and the place after its last descendant.
    span: Vec<(usize, usize)>,
}

impl Search {
    pub fn new(successors: &[Vec<usize>]) -> Self {
        let (mut parent, mut span) = (vec![0; successors.len()], vec![(NONE, 0); successors.len()]);
        let (mut preorder, mut stack) = (vec![0], vec![(0, successors[0].iter())]);
        span[0].0 = 0;
        while let Some((node, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|&&next| span[next].0 == NONE) {
                (parent[next], span[next].0) = (*node, preorder.len());
                preorder.push(next);
                stack.push((next, successors[next].iter()));
            } else {
                span[*node].1 = preorder.len();
                stack.pop();
            }
        }
        Self { preorder, parent, span }
    }

    pub fn reaches(&self, node: usize) -> bool {
        self.span[node].0 != NONE
    }

    /// A node is its own ancestor. An edge to an ancestor is a back edge, and every cycle has one.
    pub fn is_ancestor(&self, ancestor: usize, node: usize) -> bool {
        let (start, end) = self.span[ancestor];
        (start..end).contains(&self.span[node].0)
    }
}

/// One node dominates another if it is on every path from the root to that one.
pub(super) struct Dominators {
    pub search: Search,
    /// For each node that is reached, its immediate dominator.
    pub immediate: Vec<usize>,
    tree: Search,
}

impl Dominators {
    pub fn new(successors: &[Vec<usize>]) -> Self {
        let (search, count) = (Search::new(successors), successors.len());
        let mut predecessors = vec![Vec::new(); count];
        for &node in &search.preorder {
            successors[node].iter().for_each(|&next| predecessors[next].push(node));
        }
        let mut forest = Forest {
            semi: search.span.iter().map(|span| span.0).collect(),
            ancestor: vec![NONE; count],
            best: (0..count).collect(),
        };
        let (mut immediate, mut buckets) = (vec![0; count], vec![Vec::new(); count]);
        for &node in search.preorder[1..].iter().rev() {
            for &predecessor in &predecessors[node] {
                let best = forest.evaluate(predecessor);
                forest.semi[node] = forest.semi[node].min(forest.semi[best]);
            }
            let parent = search.parent[node];
            buckets[search.preorder[forest.semi[node]]].push(node);
            forest.ancestor[node] = parent;
            for waiting in std::mem::take(&mut buckets[parent]) {
                let best = forest.evaluate(waiting);
                let is_deferred = forest.semi[best] < forest.semi[waiting];
                immediate[waiting] = if is_deferred { best } else { parent };
            }
        }
        let mut children = vec![Vec::new(); count];
        for &node in &search.preorder[1..] {
            if immediate[node] != search.preorder[forest.semi[node]] {
                immediate[node] = immediate[immediate[node]];
            }
            children[immediate[node]].push(node);
        }
        Self { search, immediate, tree: Search::new(&children) }
    }

    pub fn dominates(&self, dominator: usize, node: usize) -> bool {
        self.tree.is_ancestor(dominator, node)
    }
}

/// The part of the search's tree that has been processed, with its paths compressed.
struct Forest {
    /// The place in preorder of each node's semidominator.
    semi: Vec<usize>,
    ancestor: Vec<usize>,
    /// The node with the earliest semidominator between each node and its `ancestor`.
    best: Vec<usize>,
}

impl Forest {
    /// The node with the earliest semidominator on the path from this one up to its root.
    fn evaluate(&mut self, node: usize) -> usize {
        let up = |&node: &usize| Some(self.ancestor[node]).filter(|&it| it != NONE);
        let path = Vec::from_iter(std::iter::successors(Some(node), up));
        for &step in path.iter().rev().skip(2) {
            let above = self.ancestor[step];
            if self.semi[self.best[above]] < self.semi[self.best[step]] {
                self.best[step] = self.best[above];
            }
            self.ancestor[step] = self.ancestor[above];
        }
        self.best[node]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_dominates_those_that_cannot_be_reached_without_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let count = random.usize(1..14);
            let edges = |_| Vec::from_iter((0..random.usize(1..4)).map(|_| random.usize(..count)));
            let graph = Vec::from_iter((0..count).map(edges));
            let dominators = Dominators::new(&graph);
            for dominator in 0..count {
                let mut cut = graph.clone();
                cut[dominator].clear();
                let without = Search::new(&cut);
                for node in (0..count).filter(|&it| dominators.search.reaches(it)) {
                    let expected = node == dominator || !without.reaches(node);
                    assert_eq!(dominators.dominates(dominator, node), expected, "{graph:?}");
                }
            }
        }
    }

    #[test]
    fn a_long_chain_with_an_edge_back_from_its_end_to_each_node_needs_no_deep_stack() {
        let last = 100_000;
        let mut graph = Vec::from_iter((1..=last).map(|next| vec![next]));
        graph.push((0..last).collect());
        assert!(Dominators::new(&graph).immediate[1..].iter().copied().eq(0..last));
    }
}
