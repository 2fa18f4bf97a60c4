//! Writes the C++ that calls an entry point with the runner's inputs, and reports its outputs.

use super::signature::{Item, Signature};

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
            ("texture" | "sampler", slot) => format!("as_type<{ty}>({slot}ul)"),
            _ => input(item),
        }
    };
    let arguments: Vec<_> = signature.parameters.iter().map(argument).collect();
    let call = format!("::{}({});", signature.name, arguments.join(", "));

    let report = |item: &Item| format!("__host::output(\"{}\", __out.{});", item.key(), item.name);
    let reports: String = signature.outputs.iter().map(report).collect();
    let keep = if reports.is_empty() { "" } else { "auto __out = " };
    format!("extern \"C\" void __invoke() {{ {keep}{call} {reports} }}\n")
}
