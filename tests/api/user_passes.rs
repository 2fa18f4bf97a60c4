//! What a pipeline does around a user's pass. `tests/values/user_passes.rs` runs such passes.

use naga_pipeline::{
    Error, ErrorKind, MslTarget, RenderPipeline, Result, Shader, SpirvTarget, Stage,
    ir::{Builder, Global, types},
    naga::{
        self, BuiltIn, Expression, Function, Module, Sampling, Scalar, ShaderStage, Span,
        Statement, StorageAccess, TypeInner, VectorSize,
    },
    passes::safety::COUNTER_NAME,
    reflection::Role,
    stage::{Leaf, LeafType, Port},
};

use crate::modules::{parse, says};

const SOURCE: &str = "
    struct Out { @builtin(position) at: vec4f, @location(0) shade: f32 }
    @vertex fn vs(@location(0) at: vec4f) -> Out { return Out(at, at.x); }
    @fragment fn fs(@location(0) shade: f32) -> @location(0) vec4f { return vec4f(shade); }";

type Pass = fn(&mut Stage) -> Result<()>;

/// Compiles for every target, with `pass` on one stage, and returns the WGSL and MSL of both stages.
fn compile(kind: ShaderStage, pass: Pass) -> Result<[String; 2]> {
    let shader = Shader::from_wgsl(SOURCE)?;
    let pipeline = RenderPipeline::new(shader.entry("vs")?)
        .fragment(shader.entry("fs")?)
        .pass("mine", move |stage| if stage.kind() == kind { pass(stage) } else { Ok(()) });
    pipeline.to_spirv(&SpirvTarget::default())?;
    pipeline.to_naga()?;
    let texts = [pipeline.to_wgsl()?, pipeline.to_msl(&MslTarget::default())?];
    Ok(texts.map(|each| each.vertex.code + &each.fragment.unwrap().code))
}

fn add_words(stage: &mut Stage, name: &str) -> Global {
    let word = TypeInner::Scalar(Scalar::U32);
    stage.add_buffer(name, StorageAccess::STORE, |module| types::array_of(module, word))
}

fn edit(stage: &mut Stage, write: impl FnOnce(&Builder<'_>)) -> Result<()> {
    stage.edit(|b, _| write(b));
    Ok(())
}

/// A value that only a much longer function has.
fn foreign_value() -> naga::Handle<Expression> {
    let mut module = Module::default();
    let b = Builder::new(&mut module, Function::default());
    (0..1000_u32).map(|each| b.value(each)).last().unwrap()
}

#[test]
fn a_broken_stage_is_an_error_that_names_the_pass() {
    let passes: [(&str, Pass); 14] = [
        ("break", |stage| edit(stage, |b| b.push(Statement::Break))),
        ("Add", |stage| edit(stage, |b| _ = b.add(1_u32, 1.0))),
        ("other code", |stage| edit(stage, |b| _ = b.to_f32(b.add(foreign_value(), 1_u32)))),
        ("other code", |stage| {
            edit(stage, |b| b.if_then(foreign_value(), || ()))?;
            edit(stage, |_| ())
        }),
        ("other code", |stage| {
            stage.edit(|b, wrapper| {
                wrapper.run_shader(b).replace(Port::location(0), foreign_value())
            });
            Ok(())
        }),
        ("scope", |stage| {
            stage.edit(|b, wrapper| b.if_then(b.value(true), || _ = wrapper.run_shader(b)));
            Ok(())
        }),
        ("VertexIndex", |stage| {
            stage.edit(|b, wrapper| _ = wrapper.builtin(b, BuiltIn::VertexIndex));
            Ok(())
        }),
        ("does not come before", |stage| {
            let other = parse("fn a() {} fn b() {} fn c() {}");
            edit(stage, |b| _ = b.call(other.functions.iter().last().unwrap().0, Vec::new()))
        }),
        ("does not come before", |stage| {
            stage.edit_module(|module| {
                let [first, second] =
                    [0, 1].map(|_| module.functions.append(Function::default(), Span::UNDEFINED));
                let call =
                    Statement::Call { function: second, arguments: Vec::new(), result: None };
                module.functions[first].body.push(call, Span::UNDEFINED);
            })
        }),
        ("entry point", |stage| stage.edit_module(|module| module.entry_points.clear())),
        ("mine", |stage| stage.edit_module(|module| module.types.clear())),
        ("override", |stage| {
            stage.edit_module(|module| {
                let ty = types::intern(module, TypeInner::Scalar(Scalar::F32));
                let added = naga::Override { name: Some("x".to_owned()), id: None, ty, init: None };
                module.overrides.append(added, Span::UNDEFINED);
            })
        }),
        ("another type", |stage| {
            add_words(stage, "log");
            let float = TypeInner::Scalar(Scalar::F32);
            stage.add_buffer("log", StorageAccess::LOAD, |module| types::intern(module, float));
            Ok(())
        }),
        ("log", |stage| {
            let boolean = TypeInner::Scalar(Scalar::BOOL);
            stage.add_buffer("log", StorageAccess::LOAD, |module| types::intern(module, boolean));
            Ok(())
        }),
    ];
    for (words, pass) in passes {
        let error = says(compile(ShaderStage::Fragment, pass), words);
        assert!(error.to_string().contains("the pass `mine`"), "{error}");
    }
}

#[test]
fn errors_quote_the_shader() {
    let own = compile(ShaderStage::Fragment, |stage| {
        let place = stage.interface().inputs[0].place();
        Err(Error::new(ErrorKind::Unsupported, "no inputs, please").label(place, "this one"))
    });
    let error = says(own, "fn fs(@location(0) shade: f32)");
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(error.notes(), ["in the pass `mine`, on the stage `fs`"]);

    let unmatched = compile(ShaderStage::Vertex, |stage| {
        stage.edit(|b, wrapper| _ = wrapper.run_shader(b).remove(Port::location(0)));
        Ok(())
    });
    assert_eq!(says(unmatched, "fn fs(@location(0) shade: f32)").kind(), ErrorKind::Interface);

    let edited_and_unmatched = compile(ShaderStage::Fragment, |stage| {
        let ty = LeafType::scalar(Scalar::F32);
        let leaf = Leaf::varying("mine".to_owned(), ty, 5, Sampling::Center);
        stage.edit(|b, wrapper| _ = wrapper.input(b, &leaf));
        Ok(())
    });
    says(edited_and_unmatched, "@location(5)");
}

#[test]
fn a_pass_adds_a_color_output() {
    let [wgsl, msl] = compile(ShaderStage::Fragment, |stage| {
        let ty = LeafType::vector(Scalar::U32, VectorSize::Bi);
        let leaf = Leaf::varying("id".to_owned(), ty, 1, Sampling::Center);
        stage.edit(|b, wrapper| wrapper.run_shader(b).set(leaf, b.splat(ty.size, 7_u32)));
        Ok(())
    })
    .unwrap();
    assert!(wgsl.contains("@location(1)") && msl.contains("uint2 id [[color(1)]]"), "{wgsl}{msl}");
}

#[test]
fn a_loop_of_a_pass_is_bounded() {
    let texts = compile(ShaderStage::Fragment, |stage| {
        let log = add_words(stage, "log");
        edit(stage, |b| {
            let first = b.field(b.global(log), 0);
            let triple = || b.store(first, b.multiply(b.load(first), 3_u32));
            b.while_loop(|| b.not_equal(b.load(first), 1_u32), triple);
        })
    });
    assert!(texts.unwrap()[1].contains(COUNTER_NAME));
}

#[test]
fn deeply_nested_code_of_a_pass_compiles() {
    fn nest(b: &Builder<'_>, pointer: naga::Handle<Expression>, depth: u32) {
        match depth {
            0 => b.store(pointer, (0..5000).fold(b.load(pointer), |sum, _| b.multiply(sum, sum))),
            _ => b.if_then(b.less(b.load(pointer), depth), || nest(b, pointer, depth - 1)),
        }
    }
    let texts = compile(ShaderStage::Fragment, |stage| {
        let log = add_words(stage, "log");
        edit(stage, |b| nest(b, b.field(b.global(log), 0), 50))
    });
    assert!(texts.unwrap()[1].contains("< 50u"));
}

#[test]
fn the_names_that_a_pass_gives_stay_names() {
    const NAME: &str = "a b; } #include <x> é";
    let shader = Shader::from_wgsl(SOURCE).unwrap();
    let pipeline = RenderPipeline::new(shader.entry("vs").unwrap()).pass("mine", |stage| {
        let (log, parameter) = (add_words(stage, NAME), stage.add_parameter(NAME));
        stage.add_parameter("unused");
        edit(stage, |b| b.store(b.field(b.global(log), 0), parameter.load(b, Scalar::U32)))
    });
    for compiled in [pipeline.to_wgsl(), pipeline.to_msl(&MslTarget::default())].map(Result::unwrap)
    {
        assert!(!compiled.vertex.code.contains("<x>"));
        let resources = compiled.reflection.stages[0].resources.iter();
        let listed: Vec<_> = resources.map(|each| (each.role, each.name.as_deref())).collect();
        assert_eq!(listed, [(Role::Parameters, Some("parameters")), (Role::Pass, Some(NAME))]);
    }
}
