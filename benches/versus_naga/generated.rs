//! Shaders whose size is a parameter.

const GLOBALS: &str = "
    struct Body { position: vec3f, mass: f32, velocity: vec3f }
    @group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
    @group(0) @binding(1) var<uniform> fields: array<vec4f, 16>;
";

/// A function called `step{number}`, with a loop, branches and indices that need checks.
fn step(number: usize) -> String {
    format!(
        "fn step{number}(index: u32, partner: i32) {{
            var force = vec3f();
            for (var i = 0; i < 16; i++) {{
                let pull = fields[i].xyz - bodies[index].position;
                if fields[i].w > {number}.0 {{
                    force += normalize(pull) * fields[i].w / (dot(pull, pull) + 0.01);
                }} else {{
                    force -= cross(pull, bodies[partner + i].velocity) * fields[partner].w;
                }}
            }}
            bodies[index].velocity += force / bodies[index].mass;
        }}\n"
    )
}

fn kernel(name: &str, steps: impl Iterator<Item = usize>) -> String {
    let calls: String = steps.map(|number| format!("step{number}(id.x, i32(id.y));\n")).collect();
    format!(
        "@compute @workgroup_size(64) fn {name}(@builtin(global_invocation_id) id: vec3u) {{ {calls} }}\n"
    )
}

/// One entry point that calls `count` functions.
pub fn long_shader(count: usize) -> String {
    GLOBALS.to_owned() + &(0..count).map(step).collect::<String>() + &kernel("main", 0..count)
}

/// `count` entry points that each call a function of their own.
pub fn many_entry_points(count: usize) -> String {
    let pair = |number| step(number) + &kernel(&format!("main{number}"), number..number + 1);
    GLOBALS.to_owned() + &(0..count).map(pair).collect::<String>()
}
