//! Writes the C++ that calls an entry point with the runner's inputs, and reports its outputs.

use super::signature::{self, Item, Signature};

pub fn write(signature: &Signature) -> String {
    let input = |item: &Item| format!("__host::input<{}>(\"{}\")", item.ty, item.key());
    let mut threadgroup_slots = 0;
    let argument = |item: &Item| {
        let ty = &item.ty;
        match item.role() {
            _ if item.is_threadgroup_memory() => {
                let index = threadgroup_slots;
                threadgroup_slots += 1;
                format!(
                    "reinterpret_cast<{ty}>(*__host::threadgroup_memory({index}, sizeof({ty})))"
                )
            }
            ("stage_in", _) => {
                let members: Vec<_> = signature.stage_in.iter().map(input).collect();
                format!("{ty}{{{}}}", members.join(", "))
            }
            ("buffer", slot) if ty.ends_with('*') => format!("({ty})__host::buffer({slot})"),
            ("buffer", slot) => format!("reinterpret_cast<{ty}>(*__host::buffer({slot}))"),
            ("texture" | "sampler", slot) => format!("__host::from_slots<{ty}>({slot})"),
            _ => input(item),
        }
    };
    let arguments: Vec<_> = signature.parameters.iter().map(argument).collect();
    let call = format!("::{}({});", signature.name, arguments.join(", "));

    let report = |item: &Item| format!("__host::output(\"{}\", __out.{});", item.key(), item.name);
    let reports: String = signature.outputs.iter().map(report).collect();
    let keep = if reports.is_empty() { "" } else { "auto __out = " };
    let offsets = signature.argument_buffers.iter().flat_map(|(ty, members)| {
        members.iter().map(move |member| {
            let (name, id) = (&member.name, member.role().1);
            format!("static_assert(__builtin_offsetof({ty}, {name}) == 8 * {id}, \"moved\");\n")
        })
    });
    let offsets: String = offsets.collect();
    format!("{offsets}extern \"C\" void __invoke() {{ {keep}{call} {reports} }}\n")
}

/// Replaces the declarations that C++ would take for something else.
pub fn adapt(msl: &str) -> String {
    let adapt_line = |(index, line): (usize, &str)| {
        let shared = line.strip_prefix("    threadgroup ").and_then(|rest| rest.strip_suffix(';'));
        if let Some((ty, name)) = shared.and_then(|declaration| declaration.rsplit_once(' ')) {
            format!("{ty}& {name} = *({ty}*)__host::threadgroup_variable({index}, sizeof({ty}));\n")
        } else if line.contains("[[function_constant(") {
            let constant = signature::item(msl, line);
            let (ty, name, key) = (constant.referent(), &constant.name, constant.key());
            format!(
                "#define {name} __host::input<{ty}>(\"{key}\")\n\
                 #define __is_defined_{name} __host::has_input(\"{key}\")\n"
            )
        } else {
            format!("{line}\n")
        }
    };
    msl.lines().enumerate().map(adapt_line).collect()
}
