//! Builds the graph of what needs what, for a whole module.
//!
//! A load needs its variable, and a variable needs every store to it, wherever that is. A statement
//! needs the `if`, `switch` or loop around it, and that needs its condition and its jumps. Side
//! effects and the entry points' results are needed from the start.

use naga::{
    AddressSpace, Block, Expression as E, Function, Handle, ImageClass, Module, Statement as S,
    StorageAccess, Type, TypeInner,
};

use super::{
    graph::{Graph, Node},
    members::{LeafCounts, Leaves},
};
use crate::ir::{
    self, Value, types,
    walk::{self, Reference},
};

/// The nodes of a value, a variable, a parameter or a result.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// Live if the item has to exist, even if some of its leaves are dead.
    pub(super) node: Node,
    /// For a pointer, the leaves that it points at.
    pub(super) leaves: Leaves,
    /// `None` for what is not a pointer.
    memory: Option<Memory>,
}

/// What a pointer leads into.
#[derive(Clone, Copy)]
enum Memory {
    Local,
    Private,
    /// A caller's local or private variable. The item's leaves say what the function reads, and
    /// those `written_offset` nodes later say which of its writes a caller reads.
    Parameter {
        index: usize,
        written_offset: usize,
    },
    /// Memory that outlives the invocation, or that other invocations see.
    External,
}

impl Item {
    fn written_leaves(self) -> Leaves {
        match self.memory {
            Some(Memory::Parameter { written_offset, .. }) => self.leaves.plus(written_offset),
            _ => self.leaves,
        }
    }
}

/// The nodes of one function.
pub(super) struct FunctionNodes {
    /// Live if a call to the function is.
    pub(super) called: Node,
    /// Live if every call has to stay: for a side effect, or a store to a live private variable.
    effects: Node,
    pub(super) parameters: Vec<Item>,
    /// By parameter: whether the function stores through it.
    is_written: Vec<bool>,
    pub(super) result: Option<Item>,
    pub(super) first_local: Node,
    pub(super) first_expression: Node,
    /// All but `Emit`, each before those inside it.
    pub(super) statements: Vec<Node>,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Nesting {
    parent: Node,
    break_target: Node,
    continue_target: Node,
}

pub(super) struct Analysis<'a> {
    module: &'a Module,
    pub(super) graph: Graph,
    pub(super) counts: LeafCounts,
    pub(super) globals: Vec<Item>,
    /// In the order of [`ir::functions`]. `None` for those that nothing calls.
    pub(super) functions: Vec<Option<FunctionNodes>>,
    /// The locals and expressions of the function at hand.
    locals: Vec<Item>,
    values: Vec<Item>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let sizes = || ir::functions(module).map(|(_, function)| function.expressions.len());
        let mut analysis = Self {
            module,
            graph: Graph::with_capacity(2 * sizes().sum::<usize>() + 16),
            counts: LeafCounts::of(module),
            globals: Vec::with_capacity(module.global_variables.len()),
            functions: Vec::with_capacity(sizes().count()),
            locals: Vec::new(),
            values: Vec::with_capacity(sizes().max().unwrap_or(0)),
        };
        for (_, global) in module.global_variables.iter() {
            let node = analysis.graph.add_nodes(1);
            let item = match global.space {
                AddressSpace::Private => analysis.variable(node, global.ty, Memory::Private),
                _ => external(node),
            };
            analysis.globals.push(item);
        }
        analysis
    }

    /// Adds the nodes and edges of `function`, whose callees have been added.
    pub(super) fn add_function(&mut self, function: &Function) -> FunctionNodes {
        let arguments = function.arguments.iter().enumerate();
        let mut nodes = FunctionNodes {
            called: self.graph.add_nodes(1),
            effects: self.graph.add_nodes(1),
            parameters: arguments.map(|(index, each)| self.parameter(index, each.ty)).collect(),
            is_written: vec![false; function.arguments.len()],
            result: function.result.as_ref().map(|result| {
                let node = self.graph.add_nodes(1);
                self.value(node, Some(result.ty))
            }),
            first_local: self.graph.add_nodes(function.local_variables.len()),
            first_expression: self.graph.add_nodes(function.expressions.len()),
            statements: Vec::with_capacity(function.body.len()),
        };

        self.locals.clear();
        for (handle, local) in function.local_variables.iter() {
            let node = nodes.first_local.plus(handle.index());
            let item = self.variable(node, local.ty, Memory::Local);
            self.locals.push(item);
        }
        self.values.clear();
        for (handle, expression) in function.expressions.iter() {
            let node = nodes.first_expression.plus(handle.index());
            let item = self.expression(&nodes, node, expression);
            self.values.push(item);
        }
        for (handle, local) in function.local_variables.iter() {
            if let Some(initializer) = local.init {
                self.read(self.locals[handle.index()].node, initializer);
            }
        }
        let top = nodes.called;
        let nesting = Nesting { parent: top, break_target: top, continue_target: top };
        self.block(function, &mut nodes, &function.body, nesting);
        nodes
    }

    /// Keeps all that an entry point returns.
    pub(super) fn keep_result(&mut self, nodes: &FunctionNodes) {
        self.graph.needs(Node::ROOT, nodes.called);
        nodes.result.into_iter().for_each(|result| self.need_all(Node::ROOT, result));
    }

    /// Keeps a function's signature, and every call to it with all its arguments.
    pub(super) fn keep_calls(&mut self, nodes: &FunctionNodes) {
        self.keep_result(nodes);
        self.graph.needs(Node::ROOT, nodes.effects);
        nodes.parameters.iter().for_each(|&parameter| self.need_all(Node::ROOT, parameter));
    }

    fn variable(&mut self, node: Node, ty: Handle<Type>, memory: Memory) -> Item {
        Item { node, leaves: self.counts.add(&mut self.graph, ty), memory: Some(memory) }
    }

    /// A value that is tracked by member if `ty` is a struct.
    fn value(&mut self, node: Node, ty: Option<Handle<Type>>) -> Item {
        let mut leaves = Leaves::single(node);
        if let Some(ty) = ty.filter(|&ty| self.counts.get(ty) > 1) {
            leaves = self.counts.add(&mut self.graph, ty);
            leaves.copy(&mut self.graph, Leaves::single(node));
        }
        Item { node, leaves, memory: None }
    }

    /// A value that is a copy of `source`, taken out of `origin`.
    fn copy_of(&mut self, node: Node, origin: Node, source: Leaves) -> Item {
        let item = self.value(node, source.split_type());
        self.graph.needs(node, origin);
        item.leaves.copy(&mut self.graph, source);
        item
    }

    fn parameter(&mut self, index: usize, ty: Handle<Type>) -> Item {
        let node = self.graph.add_nodes(1);
        let inner = &self.module.types[ty].inner;
        match inner.pointer_space() {
            None => self.value(node, Some(ty)),
            Some(AddressSpace::Function | AddressSpace::Private) => {
                let pointee = if let TypeInner::Pointer { base, .. } = *inner { base } else { ty };
                let leaves = self.counts.add(&mut self.graph, pointee);
                let written_offset = leaves.len();
                self.graph.add_nodes(written_offset);
                Item { node, leaves, memory: Some(Memory::Parameter { index, written_offset }) }
            }
            Some(_) => external(node),
        }
    }

    fn need_all(&mut self, user: Node, item: Item) {
        self.graph.needs(user, item.node);
        for leaf in item.leaves.nodes().filter(|&leaf| leaf != item.node) {
            self.graph.needs(user, leaf);
        }
    }

    /// `user` needs all of `value`.
    fn read(&mut self, user: Node, value: Value) {
        self.need_all(user, self.values[value.index()]);
    }

    /// `source`, or the part of it that has these `leaves`.
    fn part_of(&mut self, node: Node, source: Item, leaves: Leaves) -> Item {
        if source.memory.is_none() {
            return self.copy_of(node, source.node, leaves);
        }
        self.graph.needs(node, source.node);
        Item { node, leaves, memory: source.memory }
    }

    fn expression(&mut self, nodes: &FunctionNodes, node: Node, expression: &E) -> Item {
        match *expression {
            E::FunctionArgument(index) => {
                let parameter = nodes.parameters[index as usize];
                self.part_of(node, parameter, parameter.leaves)
            }
            E::GlobalVariable(global) => {
                let global = self.globals[global.index()];
                self.part_of(node, global, global.leaves)
            }
            E::LocalVariable(local) => {
                let local = self.locals[local.index()];
                self.part_of(node, local, local.leaves)
            }
            E::AccessIndex { base, index } => {
                let base = self.values[base.index()];
                let member = self.counts.member(self.module, base.leaves, index as usize);
                self.part_of(node, base, member)
            }
            E::Access { base, index } => {
                self.read(node, index);
                let base = self.values[base.index()];
                self.part_of(node, base, base.leaves)
            }
            E::Load { pointer } => {
                let pointer = self.values[pointer.index()];
                self.copy_of(node, pointer.node, pointer.leaves)
            }
            E::Compose { ty, ref components } => {
                let item = self.value(node, Some(ty));
                for (index, component) in components.iter().enumerate() {
                    let member = self.counts.member(self.module, item.leaves, index);
                    member.copy(&mut self.graph, self.values[component.index()].leaves);
                }
                item
            }
            E::CallResult(callee) => {
                self.value(node, self.module.functions[callee].result.as_ref().map(|each| each.ty))
            }
            _ => {
                walk::operands(expression, |operand| self.read(node, operand));
                self.value(node, None)
            }
        }
    }

    /// Returns whether a `break` in `block` leaves the loop or `switch` around it.
    fn block(
        &mut self,
        function: &Function,
        nodes: &mut FunctionNodes,
        block: &Block,
        nesting: Nesting,
    ) -> bool {
        let mut breaks = false;
        for statement in block {
            if let S::Emit(range) = statement {
                for value in range.clone() {
                    let node = self.values[value.index()].node;
                    self.graph.needs(node, nesting.parent);
                    if may_synchronize(self.module, function, value) {
                        self.side_effect(nodes, node);
                    }
                }
                continue;
            }
            let node = self.graph.add_nodes(1);
            nodes.statements.push(node);
            self.graph.needs(node, nesting.parent);
            self.statement(nodes, node, statement, nesting);

            let mut inner = Nesting { parent: node, ..nesting };
            match statement {
                S::Loop { .. } => (inner.break_target, inner.continue_target) = (node, node),
                S::Switch { .. } => inner.break_target = node,
                _ => {}
            }
            let mut breaks_inside = matches!(statement, S::Break);
            if walk::has_blocks(statement) {
                for block in walk::blocks(statement) {
                    breaks_inside |= self.block(function, nodes, block, inner);
                }
            }
            match (statement, nodes.result) {
                // Such a loop may stand in for the function's last `return`.
                (S::Loop { break_if: None, .. }, Some(result)) if !breaks_inside => {
                    self.graph.needs(result.node, node);
                }
                (S::Loop { .. } | S::Switch { .. }, _) => {}
                _ => breaks |= breaks_inside,
            }
        }
        breaks
    }

    fn statement(&mut self, nodes: &mut FunctionNodes, node: Node, statement: &S, at: Nesting) {
        match *statement {
            S::Emit(_) | S::Block(_) => {}
            S::If { condition: value, .. } | S::Switch { selector: value, .. } => {
                self.read(node, value);
            }
            S::Loop { break_if, .. } => break_if.into_iter().for_each(|each| self.read(node, each)),
            S::Break => self.graph.needs(at.break_target, node),
            S::Continue => self.graph.needs(at.continue_target, node),
            S::Return { value } => {
                self.graph.needs(nodes.called, node);
                if let (Some(result), Some(value)) = (nodes.result, value) {
                    let value = self.values[value.index()];
                    self.graph.needs(result.node, value.node);
                    result.leaves.copy(&mut self.graph, value.leaves);
                }
            }
            S::Store { pointer, value } => {
                let (pointer, value) = (self.values[pointer.index()], self.values[value.index()]);
                self.graph.needs(node, pointer.node);
                self.graph.needs(node, value.node);
                match pointer.memory {
                    Some(Memory::External) => self.need_all(node, value),
                    _ => pointer.written_leaves().copy(&mut self.graph, value.leaves),
                }
                self.write(nodes, node, pointer);
            }
            S::Call { function, ref arguments, result } => {
                self.call(nodes, node, function, arguments, result);
            }
            S::SubgroupBallot { .. }
            | S::SubgroupGather { .. }
            | S::SubgroupCollectiveOperation { .. }
            | S::SubgroupBallotFindBit { .. } => self.read_operands(node, statement),
            _ => {
                self.read_operands(node, statement);
                self.side_effect(nodes, node);
            }
        }
    }

    /// `node` needs all of the operands of `statement`, and lives and dies with its result.
    fn read_operands(&mut self, node: Node, statement: &S) {
        walk::statement(&mut statement.clone(), |reference| match reference {
            Reference::Operand(&mut operand) => self.read(node, operand),
            Reference::Result(&mut result) => {
                self.read(node, result);
                self.graph.needs(self.values[result.index()].node, node);
            }
            _ => {}
        });
    }

    fn side_effect(&mut self, nodes: &FunctionNodes, node: Node) {
        self.graph.needs(Node::ROOT, node);
        self.graph.needs(Node::ROOT, nodes.effects);
    }

    /// The statement `node` writes through `pointer`.
    fn write(&mut self, nodes: &mut FunctionNodes, node: Node, pointer: Item) {
        match pointer.memory {
            Some(Memory::External) | None => return self.side_effect(nodes, node),
            Some(Memory::Private) => {
                pointer.leaves.copy(&mut self.graph, Leaves::single(nodes.effects));
            }
            Some(Memory::Parameter { index, .. }) => nodes.is_written[index] = true,
            Some(Memory::Local) => {}
        }
        pointer.written_leaves().copy(&mut self.graph, Leaves::single(node));
    }

    fn call(
        &mut self,
        nodes: &mut FunctionNodes,
        node: Node,
        function: Handle<Function>,
        arguments: &[Value],
        result: Option<Value>,
    ) {
        // Taken out for the moment, so that `self` can be changed beside it.
        let Some(callee) = self.functions[function.index()].take() else { return };
        self.graph.needs(node, callee.called);
        self.graph.needs(callee.effects, node);
        self.graph.needs(callee.effects, nodes.effects);

        // A parameter needs the arguments of live calls only. Otherwise a helper that transforms
        // both the position and the normal would keep the normal alive.
        for (index, argument) in arguments.iter().enumerate() {
            let (parameter, argument) = (callee.parameters[index], self.values[argument.index()]);
            self.graph.needs_if(node, parameter.node, argument.node);
            parameter.leaves.copy_if(&mut self.graph, node, argument.leaves);
            if callee.is_written[index] {
                argument.written_leaves().copy(&mut self.graph, parameter.written_leaves());
                self.write(nodes, node, argument);
            }
        }
        if let (Some(returned), Some(result)) = (callee.result, result) {
            let result = self.values[result.index()];
            self.graph.needs(result.node, node);
            result.leaves.copy(&mut self.graph, returned.leaves);
            // Either every call takes the result, or the function loses it.
            self.graph.needs(result.node, returned.node);
            self.graph.needs_if(node, returned.node, result.node);
        }
        self.functions[function.index()] = Some(callee);
    }
}

fn external(node: Node) -> Item {
    Item { node, leaves: Leaves::single(node), memory: Some(Memory::External) }
}

/// Whether `value` is a load with which a shader may wait for another invocation's store.
fn may_synchronize(module: &Module, function: &Function, value: Value) -> bool {
    let (E::Load { pointer: source } | E::ImageLoad { image: source, .. }) =
        function.expressions[value]
    else {
        return false;
    };
    let is_writable = |ty: &TypeInner| match *ty {
        TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }
        | TypeInner::Pointer { space: AddressSpace::Storage { access }, .. } => {
            access.contains(StorageAccess::STORE)
        }
        _ => ty.pointer_space() == Some(AddressSpace::WorkGroup),
    };
    match function.expressions[ir::access_root(function, source)] {
        E::FunctionArgument(index) => {
            is_writable(&module.types[function.arguments[index as usize].ty].inner)
        }
        E::GlobalVariable(global) => {
            let global = &module.global_variables[global];
            match global.space {
                AddressSpace::Handle => is_writable(types::resource_type(&module.types, global)),
                AddressSpace::Private | AddressSpace::Uniform => false,
                _ => {
                    let is_atomic =
                        |ty: Handle<Type>| matches!(module.types[ty].inner, TypeInner::Atomic(_));
                    !global.memory_decorations.is_empty()
                        || ir::global_part(module, function, source).is_some_and(is_atomic)
                }
            }
        }
        _ => false,
    }
}
