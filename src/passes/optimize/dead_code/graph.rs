//! A graph of what needs what, and the search through it.

/// Something that is either live or dead: a value, a statement, a member of a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Node(u32);

impl Node {
    /// The one node that is live from the start.
    pub(super) const ROOT: Self = Self(0);

    /// The node that was added `count` after this one.
    pub(super) fn plus(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// The edges of a node form a linked list, so that the whole graph takes two allocations.
pub(super) struct Graph {
    first_edges: Vec<Option<u32>>,
    edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
struct Edge {
    to: Node,
    /// The edge counts only if this node is live too.
    condition: Node,
    next: Option<u32>,
}

impl Graph {
    pub(super) fn with_capacity(nodes: usize) -> Self {
        let mut first_edges = Vec::with_capacity(nodes);
        first_edges.push(None);
        Self { first_edges, edges: Vec::with_capacity(2 * nodes) }
    }

    /// Adds `count` nodes, and returns the first.
    pub(super) fn add_nodes(&mut self, count: usize) -> Node {
        let first = self.first_edges.len();
        self.first_edges.resize(first + count, None);
        Node(first as u32)
    }

    /// If `from` is live, so is `to`.
    pub(super) fn needs(&mut self, from: Node, to: Node) {
        self.needs_if(Node::ROOT, from, to);
    }

    /// If `condition` and `from` are both live, so is `to`.
    pub(super) fn needs_if(&mut self, condition: Node, from: Node, to: Node) {
        let next = self.first_edges[from.index()].replace(self.edges.len() as u32);
        self.edges.push(Edge { to, condition, next });
    }

    /// Finds all that the root needs. No edge is followed more than twice.
    pub(super) fn solve(mut self) -> Live {
        let mut live = Live(vec![false; self.first_edges.len()]);
        live.0[Node::ROOT.index()] = true;
        let mut waiting = Vec::with_capacity(64);
        waiting.push(Node::ROOT);
        while let Some(node) = waiting.pop() {
            let mut next = self.first_edges[node.index()];
            while let Some(index) = next {
                let edge = self.edges[index as usize];
                next = edge.next;
                if !live.has(edge.condition) {
                    // The edge now waits for its condition alone.
                    self.needs(edge.condition, edge.to);
                } else if !std::mem::replace(&mut live.0[edge.to.index()], true) {
                    waiting.push(edge.to);
                }
            }
        }
        live
    }
}

/// The nodes that are live.
#[derive(Clone, Debug)]
pub(super) struct Live(Vec<bool>);

impl Live {
    pub(super) fn has(&self, node: Node) -> bool {
        self.0[node.index()]
    }
}
