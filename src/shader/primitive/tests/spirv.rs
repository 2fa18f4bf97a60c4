//! SPIR-V entry points as stages.

use naga::{AddressSpace, ArraySize, Barrier, Statement, TypeInner};

use super::{assert_signature, glsl, signature};
use crate::{
    Shader,
    ir::walk,
    passes::overrides::Values,
    stage::primitive::{ExecutionModes, GeometryOutput, PrimitiveStage},
    tessellation::tessellator::{Domain, Spacing, Winding},
};

const POSITION: &str = "@builtin(position) vec4<f32>";

fn extract(bytes: &[u8], patch: Option<u32>) -> PrimitiveStage {
    let shader = Shader::from_spirv(bytes).unwrap();
    shader.primitive_entries().next().unwrap().extract(&Values::new(), patch).unwrap()
}

/// The stage of patches of three points. Optimizing it must not change its signature.
fn read(stage: &str, source: &str) -> PrimitiveStage {
    let bytes = glsl::compile(stage, source);
    let stage = extract(&bytes, Some(3));
    assert_eq!(signature(&stage), signature(&extract(&glsl::optimize(&bytes), Some(3))));
    stage
}

fn shared_variables(stage: &PrimitiveStage) -> Vec<&str> {
    let variables = stage.module.global_variables.iter().map(|(_, variable)| variable);
    let shared = variables.filter(|variable| variable.space == AddressSpace::WorkGroup);
    let mut names: Vec<_> = shared.filter_map(|variable| variable.name.as_deref()).collect();
    names.sort_unstable();
    names
}

fn barriers(stage: &PrimitiveStage) -> Vec<Barrier> {
    let all = stage.module.functions.iter().flat_map(|(_, each)| walk::statements(&each.body));
    all.filter_map(|statement| match *statement {
        Statement::ControlBarrier(memory) => Some(memory),
        _ => None,
    })
    .collect()
}

#[test]
fn a_control_stage_lists_only_the_builtins_that_it_uses() {
    let stage = read(
        "tesc",
        "layout(vertices = 4) out;
        layout(location = 0, component = 0) in vec2 uv[];
        layout(location = 0, component = 3) in float weight[];
        layout(location = 1) in vec4 unread[];
        layout(location = 0) out Point { mat2 basis; } point[];
        layout(location = 2) patch out Shared { float heights[2]; };
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID % gl_PatchVerticesIn].gl_Position;
            point[gl_InvocationID].basis = mat2(uv[0], uv[1]) * weight[2];
            heights = float[](1.0, 2.0);
            gl_TessLevelOuter[1] = 3.0;
        }",
    );
    assert_signature(
        &stage,
        &[
            "3 x @location(0) vec4<f32>",
            &format!("3 x {POSITION}"),
            "InvocationId",
            "PatchVertices",
        ],
        &[
            "@location(0) vec2<f32>",
            "@location(1) vec2<f32>",
            POSITION,
            "patch @location(2) f32",
            "patch @location(3) f32",
            "OuterLevels",
        ],
    );
    assert_eq!(stage.modes, ExecutionModes { output_vertices: Some(4), ..Default::default() });
}

#[test]
fn outputs_are_shared_only_where_invocations_depend_on_each_other() {
    let (none, patch, all) = (&[][..], &["level"][..], &["level", "point"][..]);
    for (code, shared) in [
        ("level[0] = 1.0;", none),
        ("set();", none),
        ("if (gl_InvocationID == 0) for (int i = 0; i < 2; i++) level[i] = 1.0;", none),
        ("if (gl_InvocationID != 0) point[gl_InvocationID] = 2.0; else set();", none),
        ("level[gl_InvocationID] = 1.0;", patch),
        ("if (gl_InvocationID == 1) set();", patch),
        ("if (gl_InvocationID == 0) level[1] = 1.0; else set();", patch),
        ("if (gl_InvocationID == 0) return; set();", patch),
        ("barrier(); if (gl_InvocationID == 0) level[0] = point[1];", all),
    ] {
        let source = format!(
            "layout(vertices = 2) out;
            layout(location = 0) out float point[];
            layout(location = 1) patch out float level[2];
            void set() {{ level[0] = 1.0; }}
            void main() {{ point[gl_InvocationID] = 1.0; {code} }}"
        );
        let stage = read("tesc", &source);
        assert_eq!(shared_variables(&stage), shared, "{code}");
        assert_eq!(barriers(&stage), vec![Barrier::WORK_GROUP; shared.len()], "{code}");
    }
}

#[test]
fn input_arrays_are_cut_to_the_patch_where_the_code_allows() {
    for (code, length) in [
        ("gl_Position = point[gl_PrimitiveID];", 3),
        ("gl_Position = point[7];", 8),
        ("vec4 all[32] = point; gl_Position = all[gl_PrimitiveID];", 32),
    ] {
        let source = format!(
            "layout(quads) in; layout(location = 0) in vec4 point[32]; void main() {{ {code} }}"
        );
        let stage = read("tese", &source);
        assert_signature(
            &stage,
            &["3 x @location(0) vec4<f32>", "PrimitiveId"][..stage.inputs.len()],
            &[POSITION],
        );
        let mut variables = stage.module.global_variables.iter().map(|(_, variable)| variable);
        let point = variables.find(|variable| variable.name.as_deref() == Some("point")).unwrap();
        let TypeInner::Array { size, .. } = stage.module.types[point.ty].inner else { panic!() };
        assert_eq!(size, ArraySize::Constant(length.try_into().unwrap()), "{code}");
    }
}

#[test]
fn an_evaluation_stage_reads_levels_and_distances() {
    let stage = read(
        "tese",
        "layout(isolines, fractional_odd_spacing, cw, point_mode) in;
        in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[5]; } gl_in[gl_MaxPatchVertices];
        layout(location = 3) patch in ivec2 pick;
        void main() {
            gl_Position = vec4(gl_TessCoord, gl_TessLevelOuter[pick.x] + gl_TessLevelInner[0]);
            gl_CullDistance[1] = gl_in[pick.x].gl_ClipDistance[pick.y];
        }",
    );
    assert_signature(
        &stage,
        &[
            "3 x @builtin(clip_distances) array<f32, 5>",
            "patch @location(3) vec2<i32>",
            "TessCoord",
            "OuterLevels",
            "InnerLevels",
        ],
        &[POSITION, "@builtin(cull_distances) array<f32, 2>"],
    );
    let modes = ExecutionModes {
        domain: Some(Domain::Isolines),
        spacing: Some(Spacing::FractionalOdd),
        winding: Some(Winding::Clockwise),
        point_mode: true,
        ..Default::default()
    };
    assert_eq!(stage.modes, modes);
}

#[test]
fn a_geometry_stage_collects_what_it_emits() {
    let stage = read(
        "geom",
        "layout(lines_adjacency, invocations = 2) in;
        layout(line_strip, max_vertices = 5) out;
        void emit(int i) {
            gl_Position = gl_in[i].gl_Position;
            gl_Layer = gl_InvocationID;
            gl_ViewportIndex = 1;
            gl_PrimitiveID = gl_PrimitiveIDIn;
            EmitVertex();
        }
        void main() { for (int i = 0; i < 4; i++) emit(i); EndPrimitive(); }",
    );
    assert_signature(
        &stage,
        &[&format!("4 x {POSITION}"), "InvocationId", "PrimitiveId"],
        &[
            "EmittedCount",
            "5 x @builtin(primitive_index) u32",
            &format!("5 x {POSITION}"),
            "5 x @builtin(layer) u32",
            "5 x @builtin(viewport_index) u32",
            "StripEnds",
        ],
    );
    let modes = ExecutionModes {
        input_vertices: Some(4),
        output_vertices: Some(5),
        output: Some(GeometryOutput::LineStrip),
        invocations: Some(2),
        ..Default::default()
    };
    assert_eq!(stage.modes, modes);
}

#[test]
fn stages_that_do_nothing_are_valid() {
    signature(&read("tesc", "layout(vertices = 1) out; void main() {}"));
    signature(&read("tese", "layout(quads) in; void main() {}"));
    let stage =
        read("geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}");
    assert_signature(&stage, &[], &["EmittedCount"]);
}

#[test]
fn specialization_constants_size_the_interface() {
    let source = "layout(quads) in;
        layout(constant_id = 4) const int TAPS = 1;
        layout(location = 0) out float taps[TAPS];
        void main() { taps[0] = float(TAPS); }";
    let shader = Shader::from_spirv(&glsl::compile("tese", source)).unwrap();
    let entry = shader.primitive_entries().next().unwrap();
    let stage = entry.extract(&Values::from([("4".to_owned(), 2.0)]), None).unwrap();
    assert_signature(&stage, &[], &["@location(0) f32", "@location(1) f32"]);
}

#[test]
fn hlsl_hull_domain_and_geometry_shaders_are_read() {
    let read = |stage, code: &str| {
        let source = format!(
            "struct Point {{ float4 at : SV_Position; float2 uv : UV; }};
            struct Levels {{ float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; }};
            {code}"
        );
        extract(&glsl::compile_hlsl(stage, &source), Some(3))
    };
    let points = ["3 x @location(0) vec2<f32>", "3 x @builtin(position) vec4<f32>"];
    let point = ["@location(0) vec2<f32>", POSITION];

    let hull = read(
        "tesc",
        r#"Levels levels(InputPatch<Point, 3> points) {
            Levels own = { { 1, 2, points[0].uv.x }, 4 };
            return own;
        }
        [domain("tri")] [partitioning("fractional_even")] [outputtopology("triangle_cw")]
        [outputcontrolpoints(3)] [patchconstantfunc("levels")]
        Point main(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }"#,
    );
    assert_signature(
        &hull,
        &[&points[..], &["InvocationId"]].concat(),
        &[&point[..], &["OuterLevels", "InnerLevels"]].concat(),
    );
    assert_eq!(hull.modes.domain, Some(Domain::Triangles));
    assert_eq!(hull.modes.spacing, Some(Spacing::FractionalEven));

    let domain = read(
        "tese",
        r#"[domain("tri")]
        Point main(Levels levels, float3 at : SV_DomainLocation, const OutputPatch<Point, 3> points) {
            Point own = { points[0].at * at.x, points[1].uv * levels.inside };
            return own;
        }"#,
    );
    let system = ["InnerLevels", "TessCoord"];
    assert_signature(&domain, &[&points[..], &system].concat(), &point);

    let geometry = read(
        "geom",
        "[maxvertexcount(3)]
        void main(triangle Point points[3], inout TriangleStream<Point> stream) {
            for (int i = 0; i < 3; i++) stream.Append(points[i]);
            stream.RestartStrip();
        }",
    );
    assert_signature(
        &geometry,
        &points,
        &[&["EmittedCount"], &points[..], &["StripEnds"]].concat(),
    );
}

#[test]
fn a_whole_load_of_the_inputs_reads_every_builtin() {
    let source = r#"OpCapability Tessellation
        OpMemoryModel Logical GLSL450
        OpEntryPoint TessellationEvaluation %main "main" %in %coord %out
        OpDecorate %Vertex Block
        OpMemberDecorate %Vertex 0 BuiltIn Position
        OpMemberDecorate %Vertex 1 BuiltIn PointSize
        OpDecorate %out BuiltIn Position
        OpDecorate %coord BuiltIn TessCoord
        OpDecorate %coord Patch ; as DXC has it
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %vec3 = OpTypeVector %float 3
        %vec4 = OpTypeVector %float 4
        %32 = OpConstant %uint 32
        %Vertex = OpTypeStruct %vec4 %float
        %Patch = OpTypeArray %Vertex %32
        %in_patch = OpTypePointer Input %Patch
        %in_vec3 = OpTypePointer Input %vec3
        %out_vec4 = OpTypePointer Output %vec4
        %in = OpVariable %in_patch Input
        %coord = OpVariable %in_vec3 Input
        %out = OpVariable %out_vec4 Output
        %main = OpFunction %void None %action
        %entry = OpLabel
        %all = OpLoad %Patch %in
        %at = OpLoad %vec3 %coord
        %last = OpCompositeExtract %vec4 %all 2 0
        %mixed = OpVectorShuffle %vec4 %last %at 0 1 4 5
        OpStore %out %mixed
        OpReturn
        OpFunctionEnd"#;
    assert_signature(
        &extract(&glsl::assemble(source), Some(3)),
        &[&format!("3 x {POSITION}"), "3 x @builtin(point_size) f32", "TessCoord"],
        &[POSITION],
    );
}

#[test]
fn a_shared_output_keeps_its_initializer() {
    let source = r#"OpCapability Tessellation
        OpMemoryModel Logical GLSL450
        OpEntryPoint TessellationControl %main "main" %out
        OpExecutionMode %main OutputVertices 2
        OpName %out "height"
        OpDecorate %out Location 0
        OpDecorate %out Patch
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %none = OpConstant %uint 0
        %workgroup = OpConstant %uint 2
        %invocation = OpConstant %uint 4
        %initial = OpConstant %float 2.5
        %out_float = OpTypePointer Output %float
        %out = OpVariable %out_float Output %initial
        %main = OpFunction %void None %action
        %entry = OpLabel
        OpControlBarrier %workgroup %invocation %none
        OpReturn
        OpFunctionEnd"#;
    let stage = extract(&glsl::assemble(source), None);
    assert_signature(&stage, &["InvocationId"], &["patch @location(0) f32"]);
    assert_eq!(shared_variables(&stage), ["height"]);
    // After the initializer, the shader's own, and before the result.
    assert_eq!(barriers(&stage), [Barrier::WORK_GROUP; 3]);
    assert!(format!("{:?}", stage.module).contains("F32(2.5)"));
}
