//! Buffers that are too short for a clamp to help: it needs one element to fall back on.
//!
//! WebGPU refuses a draw with such a buffer, and Vulkan's `robustBufferAccess` covers it. Metal
//! does neither, but there the size is a parameter. So each access is tested, unless its index was
//! compared with the length:
//!
//! ```wgsl
//! var loaded: vec4f;
//! if parameters.data_size >= 16u { loaded = data[min(i, last)]; }
//! ```

use naga::{
    AtomicFunction, Expression, FastHashMap, FastHashSet, Function, Module, Span, Statement,
    TypeInner,
    diagnostic_filter::{
        DiagnosticFilter, DiagnosticFilterNode, FilterableTriggeringRule, Severity,
        StandardFilterableTriggeringRule,
    },
    proc::TypeResolution,
};

use crate::{
    ir::{self, Builder, Global, Scope, Value, types},
    passes::{
        array_lengths::{buffer_size, size_parameter},
        parameters::Declared,
    },
};

/// Puts one function's accesses to the buffers in `sizes` under a test of their size.
pub(super) struct ShortBuffers<'a> {
    sizes: &'a Declared,
    /// The pointers whose last index was clamped. Other dynamic indices were proved in bounds.
    clamped: FastHashSet<Value>,
    /// The tests made so far, each with the block in which it can be used again.
    tests: FastHashMap<Need, (Value, Scope)>,
}

/// The bytes that an access needs of a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Need {
    global: Global,
    /// In a binding array, the pointer to the buffer.
    one_of_many: Option<Value>,
    bytes: u32,
}

impl<'a> ShortBuffers<'a> {
    pub(super) fn new(sizes: &'a Declared) -> Self {
        Self { sizes, clamped: FastHashSet::default(), tests: FastHashMap::default() }
    }

    /// Notes that `element` is only there if its array has any.
    pub(super) fn note_clamped(&mut self, element: Value) -> Value {
        if !self.sizes.is_empty() {
            self.clamped.insert(element);
        }
        element
    }

    /// `*pointer`, or zero.
    pub(super) fn load(&mut self, b: &Builder<'_>, pointer: Value) -> Value {
        let guarded = self.is_there(b, pointer).and_then(|(need, is_there)| {
            let ty = match b.shape_of(pointer)?.pointer_base_type()? {
                TypeResolution::Value(inner) => b.ty(inner),
                TypeResolution::Handle(ty) => {
                    match b.inspect(|module, _| module.types[ty].inner.clone()) {
                        TypeInner::Atomic(scalar) => b.ty(TypeInner::Scalar(scalar)),
                        _ => ty,
                    }
                }
            };
            let loaded = b.local("loaded", ty);
            // Only in a binding array can the test fail after it has passed.
            let reset = || need.one_of_many.iter().for_each(|_| b.store(loaded, b.zero(ty)));
            b.if_else(is_there, || b.store(loaded, b.load(pointer)), reset);
            Some(loaded)
        });
        b.load(guarded.unwrap_or(pointer))
    }

    /// Pushes a store or an atomic that goes through `pointer`, and gives what stands for its result.
    pub(super) fn write(
        &mut self,
        b: &Builder<'_>,
        pointer: Value,
        statement: Statement,
    ) -> Option<Value> {
        let Some((_, is_there)) = self.is_there(b, pointer) else {
            b.push(statement);
            return None;
        };
        let Statement::Atomic { fun, result: Some(result), .. } = statement else {
            b.if_then(is_there, || b.push(statement));
            return None;
        };
        let ty = b.type_of(result)?.handle()?;
        let previous = b.local("previous", ty);
        let run = || {
            b.push(statement);
            b.store(previous, result);
        };
        b.if_else(is_there, run, || match fun {
            // A retry loop would never end if this failed.
            AtomicFunction::Exchange { compare: Some(expected) } => {
                b.store(b.field(previous, 0), expected);
                b.store(b.field(previous, 1), true);
            }
            _ => b.store(previous, b.zero(ty)),
        });
        Some(b.load(previous))
    }

    /// Whether the buffer holds what `pointer` points at. `None` if that needs no test.
    fn is_there(&mut self, b: &Builder<'_>, pointer: Value) -> Option<(Need, Value)> {
        if self.sizes.is_empty() {
            return None;
        }
        let need = b.inspect(|module, function| self.need(module, function, pointer))?;
        let test = match self.tests.get(&need) {
            Some(&(test, scope)) if b.is_inside(scope) => test,
            _ => {
                let test = b.greater_equal(buffer_size(b, pointer, self.sizes)?, need.bytes);
                self.tests.insert(need, (test, b.scope()));
                test
            }
        };
        Some((need, test))
    }

    fn need(&self, module: &Module, function: &Function, pointer: Value) -> Option<Need> {
        let global = ir::root_global(function, pointer)?;
        size_parameter(module, global, self.sizes)?;
        let mut ty = module.global_variables[global].ty;
        let array = types::runtime_array(module, ty)?;

        let base_of = |&step: &Value| ir::access_base(function, step);
        let steps: Vec<_> = std::iter::successors(Some(pointer), base_of).collect();
        let mut one_of_many = None;
        for &step in steps.iter().rev().skip(1) {
            let bytes = match (&module.types[ty].inner, &function.expressions[step]) {
                (&TypeInner::BindingArray { base, .. }, _) => {
                    (ty, one_of_many) = (base, Some(step));
                    continue;
                }
                (TypeInner::Struct { members, .. }, &Expression::AccessIndex { index, .. }) => {
                    let member = members.get(index as usize)?;
                    ty = member.ty;
                    let Some(next) = members.get(index as usize + 1) else { continue };
                    // Metal's `float3` takes 16 bytes, where there is room for them.
                    let size = types::alignment_of(module, ty).round_up(types::size_of(module, ty));
                    next.offset.min(member.offset + size)
                }
                (_, Expression::Access { .. }) if !self.clamped.contains(&step) => return None,
                _ => array.offset + array.stride,
            };
            return Some(Need { global, one_of_many, bytes });
        }
        None
    }
}

/// A guarded load comes out of a variable, which naga never takes to be uniform. It has checked
/// the control flow around cooperative matrices already, so this has it not do so again.
pub(super) fn trust_uniformity(module: &mut Module) {
    let is_cooperative = |each: &Expression| {
        matches!(
            each,
            Expression::CooperativeLoad { .. } | Expression::CooperativeMultiplyAdd { .. }
        )
    };
    let users = ir::functions(module)
        .filter(|(_, function)| function.expressions.fetch_if(is_cooperative).is_some());
    for id in users.map(|(id, _)| id).collect::<Vec<_>>() {
        let rule = StandardFilterableTriggeringRule::DerivativeUniformity;
        let node = DiagnosticFilterNode {
            inner: DiagnosticFilter {
                new_severity: Severity::Off,
                triggering_rule: FilterableTriggeringRule::Standard(rule),
            },
            parent: id.get(module).diagnostic_filter_leaf,
        };
        let leaf = module.diagnostic_filters.append(node, Span::UNDEFINED);
        id.get_mut(module).diagnostic_filter_leaf = Some(leaf);
    }
}
