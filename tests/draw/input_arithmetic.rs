//! Operations that naga's reader alone refuses, or gives another meaning.

use naga_pipeline::{ComputePipeline, Shader};

use crate::{
    glsl,
    gpu::{Binding, Draw, Gpu},
    input_support::{
        Pair, TRIANGLE, assert_alike, assert_computes_as_original, case, compiled, compute_shader,
        evaluate, floats, results, target,
    },
};

#[test]
fn an_unordered_comparison_is_true_for_nan() {
    let vertex = "layout(location = 0) out float x; void main() { gl_Position = corner(); x = uintBitsToFloat(0x7fc00000 + gl_InstanceIndex); }";
    let vertex = glsl::compile("vert", &format!("{TRIANGLE}{vertex}"));
    let pair = Pair::new(vertex, glsl::assemble(case!("unordered_compare.spvasm")));
    let mut draw = pair.compiled(1);
    draw.target.color = Some(wgpu::TextureFormat::R32Float);
    assert_eq!(Gpu::get().draw(&draw).color(7, 7, 0)[0], 1.0);
}

const FLOATS: &str = "
    %nan_bits = OpConstant %uint 0x7fc00000
    %one = OpConstant %float 1
    %two = OpConstant %float 2
    %yes = OpConstant %int 1
    %no = OpConstant %int 0";
const NAN: &str = "%bits = OpIAdd %uint %nan_bits %zero\n%nan = OpBitcast %float %bits\n";

#[test]
fn every_comparison_has_its_truth_table() {
    let pairs = ["%one %two", "%two %two", "%two %one", "%nan %one", "%one %nan"];
    for (comparison, ordered) in [
        ("Equal", [0, 1, 0]),
        ("NotEqual", [1, 0, 1]),
        ("LessThan", [1, 0, 0]),
        ("LessThanEqual", [1, 1, 0]),
        ("GreaterThan", [0, 0, 1]),
        ("GreaterThanEqual", [0, 1, 1]),
    ] {
        for (kind, for_nan) in [("Ord", 0), ("Unord", 1)] {
            let tests = (0..).zip(pairs).map(|(at, pair)| {
                format!("%is{at} = OpF{kind}{comparison} %bool {pair}\n%r{at} = OpSelect %int %is{at} %yes %no\n")
            });
            let body = NAN.to_owned() + &tests.collect::<String>();
            let truths = evaluate(FLOATS, &body, &["%r0", "%r1", "%r2", "%r3", "%r4"]);
            assert_eq!(truths, [&ordered[..], &[for_nan; 2]].concat(), "{kind}{comparison}");
        }
    }
}

#[test]
fn nan_aware_bounds_give_the_other_operand() {
    let body = "%a = OpExtInst %float %glsl NMin %nan %two
        %b = OpExtInst %float %glsl NMax %two %nan
        %c = OpExtInst %float %glsl NClamp %nan %one %two";
    assert_eq!(
        floats(evaluate(FLOATS, &format!("{NAN}{body}"), &["%a", "%b", "%c"])),
        [2.0, 2.0, 1.0]
    );
}

#[test]
fn the_instruction_says_whether_bits_are_signed() {
    let constants = "%signed = OpConstant %int -8\n%unsigned = OpConstant %uint 0xfffffff8
        %int_2 = OpConstant %int 2\n%uint_2 = OpConstant %uint 2\n%uint_3 = OpConstant %uint 3";
    for (operation, expected) in [
        ("OpShiftRightLogical %int %signed %int_2", 0x3fff_fffe),
        ("OpShiftRightArithmetic %uint %unsigned %int_2", -2),
        ("OpSDiv %uint %unsigned %uint_2", -4),
        ("OpSRem %uint %unsigned %uint_3", -2),
        ("OpSMod %uint %unsigned %uint_3", 1),
        ("OpSMod %int %int_2 %signed", -6),
        ("OpSNegate %uint %unsigned", 8),
        ("OpBitFieldUExtract %int %signed %uint_2 %uint_3", 6),
        ("OpBitFieldSExtract %uint %unsigned %uint_2 %uint_3", -2),
        ("OpConvertSToF %float %unsigned", (-8.0_f32).to_bits().cast_signed()),
        ("OpConvertUToF %float %signed", 4_294_967_296.0_f32.to_bits().cast_signed()),
        ("OpExtInst %uint %glsl SAbs %unsigned", 8),
        ("OpExtInst %int %glsl UMin %signed %int_2", 2),
        ("OpExtInst %uint %glsl SMax %unsigned %uint_2", 2),
        ("OpExtInst %int %glsl FindUMsb %signed", 31),
        ("OpExtInst %uint %glsl FindSMsb %unsigned", 2),
    ] {
        let result = evaluate(constants, &format!("%result = {operation}"), &["%result"]);
        assert_eq!(result, [expected.cast_unsigned()], "{operation}");
    }
}

#[test]
fn integer_functions_match_the_driver() {
    assert_computes_as_original(
        "void main() {
            uint big = 0xfedcba98u + zero, other = 0x89abcdefu, high, low;
            put((2000000001 + zero) % 7); put(((ivec2(7, 8) + zero) % ivec2(3, 5)).y);
            put(findMSB(big)); put(findLSB(big)); put(bitCount(big)); put(findMSB(int(big)));
            put(uaddCarry(big, other, high)); put(high); put(usubBorrow(other, big, high)); put(high);
            umulExtended(big, other, high, low); put(high); put(low);
            ivec2 upper, lower;
            imulExtended(ivec2(big), ivec2(other, 77), upper, lower); put(upper.x); put(upper.y); put(lower.y);
        }",
        &[],
    );
}

#[test]
fn float_functions_match_the_driver() {
    assert_computes_as_original(
        "void main() {
            vec2 v = vec2(-2.75, 12) + zero, whole; ivec2 exponent;
            put(modf(v, whole)); put(whole); put(frexp(v, exponent)); put(exponent.x); put(exponent.y);
            put(outerProduct(v, vec3(1, 2, 4))[2]);
            put(normalize(v.x + 0.75)); put(reflect(v.y, 1.0)); put(faceforward(v.x, v.y, v.y));
            float nan = uintBitsToFloat(0x7fc00000u + zero);
            put(isnan(nan)); put(isnan(v.x)); put(isinf(nan)); put(isinf(1 / float(zero))); put(nan != nan);
        }",
        &[],
    );
}

#[test]
fn the_first_invocation_of_a_subgroup_is_elected() {
    let source = "#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Results { int zero; uint results[]; };
        void main() { if (gl_LocalInvocationIndex > 0) results[gl_LocalInvocationIndex - 1] = uint(subgroupElect()); }";
    let module = glsl::compile_with("comp", source, &["--target-env", "vulkan1.1"]);
    assert_eq!(results(&Gpu::get(), compiled(&module, &[]), &[]), [1, 0, 0]);
}

#[test]
fn composites_are_selected_and_copied_between_types() {
    let constants = "%int_1 = OpConstant %int 1\n%int_2 = OpConstant %int 2\n%two = OpConstant %uint 2
        %Row = OpTypeArray %int %two\n%A = OpTypeStruct %int %Row\n%B = OpTypeStruct %int %Row
        %row = OpConstantComposite %Row %int_1 %int_2\n%a = OpConstantComposite %A %int_1 %row\n%none = OpConstantNull %A";
    let body = "%is_zero = OpIEqual %bool %zero %first
        %picked = OpSelect %A %is_zero %a %none
        %copy = OpCopyLogical %B %picked
        %result = OpCompositeExtract %int %copy 1 1";
    assert_eq!(evaluate(constants, body, &["%result"]), [2]);
}

/// The WGSL target spells `inverse` out as the MSL one does.
#[test]
fn a_matrix_times_its_spelt_out_inverse_is_the_identity() {
    let module = compute_shader(
        "void main() {
            mat4 m = mat4(2, 1, -3, 0.5, 4, -1, 2, 7, 0.25, 3, 5, -2, 1, -6, 1.5, 3) + float(zero);
            mat2 two = mat2(m) * inverse(mat2(m)); mat3 three = mat3(m) * inverse(mat3(m)); mat4 four = m * inverse(m);
            for (int i = 0; i < 2; i++) put(two[i] - mat2(1)[i]);
            for (int i = 0; i < 3; i++) put(three[i] - mat3(1)[i]);
            for (int i = 0; i < 4; i++) put(four[i] - mat4(1)[i]);
        }",
    );
    let shader = Shader::from_spirv(&module).unwrap();
    let wgsl = ComputePipeline::new(shader.entry("main").unwrap()).to_wgsl().unwrap().stage;
    assert!(!wgsl.code.contains("inverse"));
    let errors = floats(results(&Gpu::get(), wgsl.into(), &[]));
    assert!(errors.len() == 29 && errors.iter().all(|error| error.abs() < 1e-5), "{errors:?}");
}

#[test]
fn normals_are_transformed_by_the_inverse() {
    let fragment = "layout(location = 0) in vec3 n; layout(location = 0) out vec4 c; void main() { c = vec4(n, 1); }";
    let vertex = case!("inverse.vert")
        .replace("layout(location=0) in vec4 p;", TRIANGLE)
        .replace("void main(){", "void main(){ vec4 p = corner();");
    let (gpu, pair) = (Gpu::get(), Pair::glsl(&vertex, fragment));
    let model = gpu.buffer(&[
        0.9_f32, 0.2, 0.1, 0.0, -0.3, 0.7, 0.0, 0.0, 0.1, 0.1, 0.5, 0.0, 0.0, 0.0, 0.0, 1.0,
    ]);
    let draw = |draw| {
        gpu.draw(&Draw {
            bindings: vec![Binding::uniform(0, 0, &model)],
            target: target(1),
            ..draw
        })
    };
    assert_alike(&draw(Draw::of(pair.pipeline(1).to_wgsl().unwrap())), &draw(pair.original(1)));
}

#[test]
fn a_double_is_packed_from_words_and_unpacked() {
    let module = compute_shader(
        "void main() {
            put(unpackDouble2x32(double(zero + 3)).y);
            put(float(packDouble2x32(uvec2(zero, 0x40140000))));
        }",
    );
    assert_eq!(results(&Gpu::get(), compiled(&module, &[]), &[]), [0x4008_0000, 5_f32.to_bits()]);
}

#[test]
fn undefined_parts_leave_the_others_alone() {
    let constants = "
        %uvec2 = OpTypeVector %uint 2
        %uvec4 = OpTypeVector %uint 4
        %nothing = OpUndef %uvec4
        %five = OpConstant %uint 5
        %seven = OpConstant %uint 7
        %pair = OpConstantComposite %uvec2 %five %seven";
    let body = "
        %mixed = OpVectorShuffle %uvec4 %nothing %pair 5 4294967295 4 2
        %filled = OpCompositeInsert %uvec4 %zero %mixed 3
        %x = OpVectorExtractDynamic %uint %filled %zero
        %z = OpCompositeExtract %uint %filled 2
        %w = OpCompositeExtract %uint %filled 3";
    assert_eq!(evaluate(constants, body, &["%x", "%z", "%w"]), [7, 5, 0]);
}
