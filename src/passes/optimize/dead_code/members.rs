//! Tracking a struct member by member.

use naga::{Handle, Module, Type, TypeInner};

use super::graph::{Graph, Node};
use crate::ir::types;

/// A struct with more leaves is tracked as one, which bounds the edges that a copy of it takes.
const MAX_LEAVES: usize = 64;

/// The nodes for the contents of a value or a variable: one for each member of a struct, with
/// nested structs flattened, or else a single one. An array is a single leaf.
#[derive(Clone, Copy)]
pub(super) struct Leaves {
    first: Node,
    count: usize,
    /// The struct, if there are several leaves.
    split: Option<Handle<Type>>,
}

impl Leaves {
    pub(super) fn single(node: Node) -> Self {
        Self { first: node, count: 1, split: None }
    }

    pub(super) fn split_type(self) -> Option<Handle<Type>> {
        self.split
    }

    pub(super) fn len(self) -> usize {
        self.count
    }

    pub(super) fn nodes(self) -> impl Iterator<Item = Node> {
        (0..self.count).map(move |index| self.first.plus(index))
    }

    /// The same shape, `count` nodes later.
    pub(super) fn plus(self, count: usize) -> Self {
        Self { first: self.first.plus(count), ..self }
    }

    /// Each of these leaves needs its counterpart in `source`, if `condition` is live.
    pub(super) fn copy_if(self, graph: &mut Graph, condition: Node, source: Self) {
        // If the counts differ, one side is a single leaf, which stands for all of the other's.
        for index in 0..self.count.max(source.count) {
            let leaf = |of: Self| of.first.plus(index.min(of.count - 1));
            graph.needs_if(condition, leaf(self), leaf(source));
        }
    }

    /// Each of these leaves needs its counterpart in `source`.
    pub(super) fn copy(self, graph: &mut Graph, source: Self) {
        self.copy_if(graph, Node::ROOT, source);
    }
}

/// How many leaves each type has.
pub(super) struct LeafCounts(Vec<usize>);

impl LeafCounts {
    pub(super) fn of(module: &Module) -> Self {
        let mut counts = Vec::with_capacity(module.types.len());
        for (_, ty) in module.types.iter() {
            let sum: usize = match &ty.inner {
                TypeInner::Struct { members, .. } => {
                    members.iter().map(|member| counts[member.ty.index()]).sum()
                }
                _ => 1,
            };
            counts.push(if (1..=MAX_LEAVES).contains(&sum) { sum } else { 1 });
        }
        Self(counts)
    }

    pub(super) fn get(&self, ty: Handle<Type>) -> usize {
        self.0[ty.index()]
    }

    /// Adds the leaves of a `ty` to `graph`.
    pub(super) fn add(&self, graph: &mut Graph, ty: Handle<Type>) -> Leaves {
        self.at(graph.add_nodes(self.get(ty)), ty)
    }

    fn at(&self, first: Node, ty: Handle<Type>) -> Leaves {
        let count = self.get(ty);
        Leaves { first, count, split: (count > 1).then_some(ty) }
    }

    /// Those of `leaves` that hold the member, element or component at `index`.
    pub(super) fn member(&self, module: &Module, leaves: Leaves, index: usize) -> Leaves {
        let Some(ty) = leaves.split else { return leaves };
        let members = types::members(&module.types[ty].inner);
        let offset = members[..index].iter().map(|member| self.get(member.ty)).sum();
        self.at(leaves.first.plus(offset), members[index].ty)
    }
}
