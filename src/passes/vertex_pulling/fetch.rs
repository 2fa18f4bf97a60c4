//! The code that reads one vertex from one buffer.

use naga::{BuiltIn, Expression, Literal, Scalar};
use wgpu_types::VertexStepMode;

use super::{
    Bounds, Config,
    format::Decoder,
    layout::{UsedAttribute, UsedBuffer},
};
use crate::{
    ir::{Builder, Global, Value},
    passes::parameters::Parameter,
    stage::{Leaf, LeafType, Wrapper},
};

/// Supplies the inputs that `buffer` feeds, from the array of words in `variable`.
pub(super) fn fetch(
    b: &Builder<'_>,
    wrapper: &mut Wrapper,
    buffer: &UsedBuffer,
    variable: Global,
    config: &Config<'_>,
) {
    let parameter = |which| config.parameters.get(&which).map(|value| value.load(b));
    let source = Source {
        buffer,
        words: b.global(variable),
        element: (buffer.stride > 0).then(|| match buffer.step_mode {
            VertexStepMode::Vertex => wrapper.builtin(b, BuiltIn::VertexIndex),
            VertexStepMode::Instance => wrapper.builtin(b, BuiltIn::InstanceIndex),
        }),
        offset: parameter(Parameter::VertexBufferOffset { buffer: buffer.index }),
    };

    let values = match config.bounds {
        Bounds::Unchecked => source.read(b, source.element),
        Bounds::Checked => {
            source.read_checked(b, parameter(Parameter::VertexBufferSize { buffer: buffer.index }))
        }
    };
    for (attribute, value) in buffer.attributes.iter().zip(values) {
        wrapper.supply(attribute.input.port(), value);
    }
}

struct Source<'a> {
    buffer: &'a UsedBuffer,
    words: Value,
    /// The index of the vertex or instance, unless all read the same element.
    element: Option<Value>,
    /// The bytes before element 0.
    offset: Option<Value>,
}

impl Source<'_> {
    /// Like [`read`](Self::read), from the nearest element whose used attributes are all in bounds.
    ///
    /// All invocations take the same branch, which costs less than one that depends on the index.
    fn read_checked(&self, b: &Builder<'_>, byte_size: Option<Value>) -> Vec<Value> {
        let (mut size, unit) =
            byte_size.map_or_else(|| (b.array_length(self.words), 4), |size| (size, 1));
        if let Some(offset) = self.offset {
            let offset = b.divide_by_constant(offset, unit);
            size = b.subtract(b.max(size, offset), offset);
        }
        // The last element needs no full stride after it.
        let extent = b.value(self.buffer.extent.div_ceil(unit));
        let last = || b.divide_by_constant(b.subtract(size, extent), self.buffer.stride / unit);

        let inputs = self.buffer.attributes.iter().map(|attribute| &attribute.input);
        let declare = |input: &Leaf| {
            b.local(input.name.clone(), b.with_module(|module| input.ty.intern(module)))
        };
        let variables: Vec<_> = inputs.clone().map(declare).collect();
        let load = || {
            let values = self.read(b, self.element.map(|element| b.min(element, last())));
            variables.iter().zip(values).for_each(|(&variable, value)| b.store(variable, value));
        };
        // The variables start as zero.
        let pad = || {
            for (&variable, input) in variables.iter().zip(inputs) {
                if input.ty.components() == 4 {
                    b.store(b.field(variable, 3), padding(b, input.ty.scalar, 3));
                }
            }
        };
        b.if_else(b.greater_equal(size, extent), load, pad);
        variables.into_iter().map(|variable| b.load(variable)).collect()
    }

    /// The value of each used attribute of `element`.
    fn read(&self, b: &Builder<'_>, element: Option<Value>) -> Vec<Value> {
        let element = element.map(|element| match self.buffer.stride / 4 {
            1 => element,
            words => b.multiply(element, words),
        });
        let offset = self.offset.map(|offset| b.divide_by_constant(offset, 4));
        let first =
            element.into_iter().chain(offset).reduce(|element, offset| b.add(element, offset));

        let mut decoder = Decoder::new(|word| {
            b.load(match first {
                None => b.field(self.words, word),
                Some(first) if word == 0 => b.element(self.words, first),
                Some(first) => b.element(self.words, b.add(first, word)),
            })
        });
        let read = |&UsedAttribute { format, offset, ref input }| {
            let ty @ LeafType { scalar, .. } = input.ty;
            let components = (0..ty.components()).map(|component| {
                if component < format.components {
                    b.convert(decoder.component(b, format, offset, component), scalar)
                } else {
                    padding(b, scalar, component)
                }
            });
            b.vector(scalar, components.collect())
        };
        self.buffer.attributes.iter().map(read).collect()
    }
}

/// A component of (0, 0, 0, 1).
fn padding(b: &Builder<'_>, scalar: Scalar, component: u32) -> Value {
    let number = u8::from(component == 3);
    match Literal::new(number, scalar) {
        Some(literal) => b.append(Expression::Literal(literal)),
        None => b.convert(b.value(u32::from(number)), scalar),
    }
}
