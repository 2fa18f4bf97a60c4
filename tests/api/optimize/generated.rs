//! Generated programs must compute the same before and after the passes.

use naga_pipeline::naga::{Expression, Module, Type, TypeInner};
use proptest::{collection::vec, prelude::any};

use super::optimize;
use crate::{
    interpreter::{Datum, Machine, Stop, Strays},
    modules::parse,
    seeded::for_all,
};

/// Writes a program from a list of choices. A choice of 0 is the simplest, so failures shrink.
struct Writer {
    choices: std::vec::IntoIter<u8>,
    /// How many helper functions the current one may call.
    callees: usize,
}

/// Where a statement stands, which decides the jumps that it may make.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Function,
    Switch,
    Loop,
}

impl Writer {
    fn choose(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % count
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.choose(options.len())]
    }

    fn pair(&mut self) -> &'static str {
        self.pick(&["s", "t.inner", "(*p)", "kept"])
    }

    fn place(&mut self) -> String {
        match self.choose(6) {
            0..=2 => self.pick(&["x", "y", "z", "t.first.b", "count"]).to_owned(),
            3 => format!("list[{} & 1u]", self.pick(&["x", "y", "a"])),
            _ => format!("{}.{}", self.pair(), self.pick(&["a", "b"])),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        match self.choose(if depth == 0 { 4 } else { 8 }) {
            0 => self.pick(&["zero", "one", "big"]).to_owned(),
            1 => self.pick(&["a", "v.a", "v.b", "given.x", "given.y"]).to_owned(),
            2 | 3 => self.place(),
            4 | 5 => {
                let op = self.pick(&["+", "-", "*", "&", "^", "/", "%", "<<", ">>"]);
                // A variable, because naga refuses some constants on the right.
                format!("({} {op} {})", self.number(depth - 1), self.place())
            }
            6 => {
                let [a, b] = [(); 2].map(|()| self.number(depth - 1));
                format!("select({a}, {b}, {})", self.condition(depth - 1))
            }
            _ => format!("{}.{}", self.pair_value(depth - 1), self.pick(&["a", "b"])),
        }
    }

    fn pair_value(&mut self, depth: u32) -> String {
        match self.choose(4) {
            0 => self.pair().to_owned(),
            1 | 2 if self.callees > 0 => {
                let (callee, number) = (self.choose(self.callees), self.number(depth));
                let pointer = self.pick(&["&s", "&t.inner", "p"]);
                format!("f{callee}({number}, {}, {pointer})", self.pair())
            }
            _ => format!("Pair({}, {})", self.number(depth), self.number(depth)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.choose(if depth == 0 { 3 } else { 5 }) {
            0 => self.pick(&["off", "!off"]).to_owned(),
            1 => format!("(i32({}) < i32({}))", self.number(0), self.number(0)),
            2 => format!("({} {} {})", self.place(), self.pick(&["==", "<="]), self.number(depth)),
            _ => {
                let op = self.pick(&["&&", "||", "&", "|"]);
                format!("({} {op} {})", self.condition(depth - 1), self.condition(depth - 1))
            }
        }
    }

    fn block(&mut self, depth: u32, inside: Inside) -> String {
        let mut code: String = (0..self.choose(4)).map(|_| self.statement(depth, inside)).collect();
        match self.choose(8) {
            5 if inside != Inside::Function => code += "break;",
            6 if inside == Inside::Loop => code += "continue;",
            7 => code += &format!("return {};", self.pair_value(0)),
            _ => {}
        }
        format!("{{ {code} }}")
    }

    fn statement(&mut self, depth: u32, inside: Inside) -> String {
        match self.choose(if depth == 0 { 6 } else { 11 }) {
            0 => format!("{} = {};\n", self.pick(&["x", "y", "z"]), self.number(0)),
            1 | 2 => format!("{} = {};\n", self.place(), self.number(2)),
            3 | 4 => format!("{} = {};\n", self.pair(), self.pair_value(1)),
            5 => format!("out = out * 31u + {};\n", self.number(1)),
            6..=8 => {
                let [accept, reject] = [(); 2].map(|()| self.block(depth - 1, inside));
                format!("if {} {accept} else {reject}\n", self.condition(1))
            }
            9 => {
                let inside = if inside == Inside::Loop { inside } else { Inside::Switch };
                let [a, b, c] = [(); 3].map(|()| self.block(depth - 1, inside));
                format!("switch {} {{ case 0u {a} case 1u, 2u {b} default {c} }}\n", self.number(0))
            }
            _ => {
                let (counter, end) = (self.pick(&["x", "y", "z"]), self.number(0));
                let body = self.block(depth - 1, Inside::Loop);
                match self.choose(2) {
                    0 => format!("for (; {counter} < ({end} & 3u); {counter}++) {body}\n"),
                    _ => format!(
                        "loop {{ {body} continuing {{ {counter}++; break if {counter} > 2u; }} }}\n"
                    ),
                }
            }
        }
    }

    fn program(&mut self) -> String {
        let mut source = "struct Pair { a: u32, b: u32 } struct Nested { first: Pair, inner: Pair }
            @group(0) @binding(0) var<uniform> given: vec2u;
            @group(0) @binding(1) var<storage, read_write> out: u32;
            var<private> kept: Pair; var<private> count: u32;\n"
            .to_owned();
        for index in 0..3 {
            self.callees = index;
            let body: String = (0..5).map(|_| self.statement(2, Inside::Function)).collect();
            source += &format!(
                "fn f{index}(a: u32, v: Pair, p: ptr<function, Pair>) -> Pair {{
                     var zero = 0u; var one = 1u; var big = 0xfffffffeu; var off = false;
                     var x: u32; var y = 1u; var z = 2u;
                     var s: Pair; var t: Nested; var list: array<u32, 2>;
                     {body} return {};
                 }}\n",
                self.pair_value(1)
            );
        }
        let read = self.pick(&["result.a", "result.b", "s.a", "kept.b", "count"]);
        source
            + &format!(
                "@compute @workgroup_size(1) fn main() {{
                     var s = Pair(given.y, 5u);
                     let result = f2(given.x, Pair(3u, given.y), &s);
                     out += {read};
                 }}"
            )
    }
}

/// `module` with arrays in place of its structs, which the interpreter does not know.
fn without_structs(module: &Module) -> Module {
    let mut module = module.clone();
    let named = |name| module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    let Some((pair, _)) = named("Pair") else { return module };
    let nested = named("Nested").map(|(handle, _)| handle);
    let TypeInner::Struct { ref members, .. } = module.types[pair].inner else { unreachable!() };
    let size = naga_pipeline::naga::ArraySize::Constant(2.try_into().unwrap());
    let array = |name: &str, base| Type {
        name: Some(name.to_owned()),
        inner: TypeInner::Array { base, size, stride: 0 },
    };
    let number = members[0].ty;
    module.types.replace(pair, array("Pair", number));
    nested.into_iter().for_each(|nested| module.types.replace(nested, array("Nested", pair)));
    module
}

fn run(module: &Module, given: [u32; 2]) -> Result<Datum, Stop> {
    let mut machine = Machine::new(module, Strays::Fail, 0);
    machine.memory[0] = Datum::Parts(given.map(Datum::U32).to_vec());
    machine.call(&module.entry_points[0].function, Vec::new())?;
    Ok(machine.memory[1].clone())
}

fn loads(module: &Module) -> usize {
    let is_load = |each: &&Expression| matches!(each, Expression::Load { .. });
    naga_pipeline::ir::expressions(module).filter(is_load).count()
}

#[test]
fn generated_programs_compute_the_same() {
    let (compared, shrunk) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    for_all(200, vec(any::<u8>(), 900), |choices| {
        let source = Writer { choices: choices.into_iter(), callees: 0 }.program();
        let before = parse(&source);
        let mut after = before.clone();
        optimize(&mut after);
        shrunk.set(shrunk.get() + u32::from(loads(&after) < loads(&before)));

        let [before, after] = [&before, &after].map(without_structs);
        for given in [[0, 0], [1, 2], [2, 1], [u32::MAX, 7]] {
            // A loop that does not end may be removed.
            if let Ok(expected) = run(&before, given) {
                assert_eq!(run(&after, given), Ok(expected), "given {given:?} in\n{source}");
                compared.set(compared.get() + 1);
            }
        }
    });
    assert!(compared.get() > 600 && shrunk.get() > 150, "{compared:?} {shrunk:?}");
}
