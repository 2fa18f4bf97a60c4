//! The builder's methods for expressions, named after shader operations.

use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, Expression, Handle, ImageQuery,
    MathFunction, RelationalFunction, Scalar, Type, TypeInner, UnaryOperator, VectorSize,
};

use super::{Builder, Global, Operand, Value, types};

/// Variables and composites.
impl Builder<'_> {
    /// A pointer to a global variable, or the texture or sampler itself.
    pub fn global(&self, global: Global) -> Value {
        self.append(Expression::GlobalVariable(global))
    }

    /// `*pointer`
    pub fn load(&self, pointer: Value) -> Value {
        self.append(Expression::Load { pointer })
    }

    /// The member, component, column or element of `base` at a fixed `index`.
    pub fn field(&self, base: Value, index: u32) -> Value {
        self.append(Expression::AccessIndex { base, index })
    }

    /// `base[index]`
    pub fn element(&self, base: Value, index: Value) -> Value {
        self.append(Expression::Access { base, index })
    }

    /// `arrayLength(pointer)`
    pub fn array_length(&self, pointer: Value) -> Value {
        self.append(Expression::ArrayLength(pointer))
    }

    /// `textureDimensions(image)` and the other texture queries.
    pub fn query(&self, image: Value, query: ImageQuery) -> Value {
        self.append(Expression::ImageQuery { image, query })
    }

    /// `T()`
    pub fn zero(&self, ty: Handle<Type>) -> Value {
        self.append(Expression::ZeroValue(ty))
    }

    /// `T(components)`
    pub fn compose(&self, ty: Handle<Type>, components: Vec<Value>) -> Value {
        self.append(Expression::Compose { ty, components })
    }

    /// `vecN(components)` from two to four scalars. A single scalar stays as it is.
    pub fn vector(&self, scalar: Scalar, components: Vec<Value>) -> Value {
        match components[..] {
            [only] => only,
            _ => {
                let size = types::vector_size(components.len());
                self.compose(self.ty(types::numeric(scalar, size)), components)
            }
        }
    }

    /// `vecN(value)`, or `value` itself if there is no `size`.
    pub fn splat(&self, size: Option<VectorSize>, value: impl Operand) -> Value {
        let value = self.value(value);
        size.map_or(value, |size| self.append(Expression::Splat { size, value }))
    }

    /// The number of components of `value`, if it is a vector.
    pub fn vector_size_of(&self, value: Value) -> Option<VectorSize> {
        self.shape_of(value)?.vector_size_and_scalar()?.0
    }
}

/// Conversions, of scalars and vectors alike.
impl Builder<'_> {
    /// `T(value)`, or `value` itself if it is made of `target`s already.
    pub fn convert(&self, value: Value, target: Scalar) -> Value {
        if self.shape_of(value).and_then(|shape| shape.scalar()) == Some(target) {
            return value;
        }
        self.append(Expression::As { expr: value, target })
    }

    /// `f32(value)`
    pub fn to_f32(&self, value: Value) -> Value {
        self.convert(value, Scalar::F32)
    }

    /// `u32(value)`
    pub fn to_u32(&self, value: Value) -> Value {
        self.convert(value, Scalar::U32)
    }

    /// `bitcast<T>(value)`
    pub fn bitcast(&self, value: Value, to: TypeInner) -> Value {
        self.append(Expression::Bitcast { expr: value, ty: self.ty(to) })
    }
}

/// Operators.
impl Builder<'_> {
    /// `left op right`
    pub fn binary(&self, op: BinaryOperator, left: impl Operand, right: impl Operand) -> Value {
        let (left, right) = (self.value(left), self.value(right));
        self.append(Expression::Binary { op, left, right })
    }

    /// `left + right`
    pub fn add(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::Add, left, right)
    }

    /// `left - right`
    pub fn subtract(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::Subtract, left, right)
    }

    /// `left * right`
    pub fn multiply(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::Multiply, left, right)
    }

    /// `left / right`
    pub fn divide(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::Divide, left, right)
    }

    /// `left & right`
    pub fn and(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::And, left, right)
    }

    /// `left | right`
    pub fn or(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::InclusiveOr, left, right)
    }

    /// `left << right`
    pub fn shift_left(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::ShiftLeft, left, right)
    }

    /// `left >> right`
    pub fn shift_right(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::ShiftRight, left, right)
    }

    /// `left == right`
    pub fn equal(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::Equal, left, right)
    }

    /// `left != right`
    pub fn not_equal(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::NotEqual, left, right)
    }

    /// `left < right`
    pub fn less(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::Less, left, right)
    }

    /// `left >= right`
    pub fn greater_equal(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::GreaterEqual, left, right)
    }

    /// `left && right`
    pub fn both(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::LogicalAnd, left, right)
    }

    /// `left || right`
    pub fn either(&self, left: impl Operand, right: impl Operand) -> Value {
        self.binary(BinaryOperator::LogicalOr, left, right)
    }

    /// `value / divisor` for a `u32`, as a shift if `divisor` is a power of two.
    ///
    /// A writer may turn a division into a call that checks for zero.
    pub fn divide_by_constant(&self, value: Value, divisor: u32) -> Value {
        match divisor {
            1 => value,
            _ if divisor.is_power_of_two() => self.shift_right(value, divisor.ilog2()),
            _ => self.divide(value, divisor),
        }
    }

    /// `!value`
    pub fn not(&self, value: Value) -> Value {
        self.append(Expression::Unary { op: UnaryOperator::LogicalNot, expr: value })
    }

    /// `condition ? accept : reject`. WGSL's `select` takes these in the opposite order.
    pub fn select(&self, condition: Value, accept: impl Operand, reject: impl Operand) -> Value {
        let (accept, reject) = (self.value(accept), self.value(reject));
        self.append(Expression::Select { condition, accept, reject })
    }
}

/// Built-in functions.
impl Builder<'_> {
    /// `fun(first, rest...)`
    pub fn math(&self, fun: MathFunction, first: impl Operand, rest: &[Value]) -> Value {
        let [arg1, arg2, arg3] = [0, 1, 2].map(|index| rest.get(index).copied());
        self.append(Expression::Math { fun, arg: self.value(first), arg1, arg2, arg3 })
    }

    /// `min(a, b)`
    pub fn min(&self, a: impl Operand, b: impl Operand) -> Value {
        self.math(MathFunction::Min, a, &[self.value(b)])
    }

    /// `max(a, b)`
    pub fn max(&self, a: impl Operand, b: impl Operand) -> Value {
        self.math(MathFunction::Max, a, &[self.value(b)])
    }

    /// `all(value)`, of a vector or a scalar.
    pub fn all(&self, value: Value) -> Value {
        self.reduce(RelationalFunction::All, value)
    }

    /// `any(value)`, of a vector or a scalar.
    pub fn any(&self, value: Value) -> Value {
        self.reduce(RelationalFunction::Any, value)
    }

    fn reduce(&self, fun: RelationalFunction, argument: Value) -> Value {
        match self.vector_size_of(argument) {
            Some(_) => self.append(Expression::Relational { fun, argument }),
            None => argument,
        }
    }

    /// `dpdx(value)` and `dpdy(value)`. Not every device has fine derivatives.
    pub fn derivatives(&self, value: Value) -> [Value; 2] {
        [DerivativeAxis::X, DerivativeAxis::Y].map(|axis| {
            self.append(Expression::Derivative { axis, ctrl: DerivativeControl::None, expr: value })
        })
    }
}
