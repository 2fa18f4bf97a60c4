//! Checks address spaces, which are empty macros to the C++ compiler.
//!
//! Every reference and pointer must name one, and each argument must be in its parameter's.

use std::collections::HashMap;

use super::signature::{Item, items};

const SPACES: [&str; 5] = ["thread", "threadgroup", "constant", "device", "object_data"];

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The address spaces that `ty` names, from the outside in.
fn spaces(ty: &str) -> Vec<&str> {
    ty.split(|each| !is_in_name(each)).filter(|word| SPACES.contains(word)).collect()
}

struct Function<'a> {
    is_kernel: bool,
    parameters: Vec<Item>,
    body: Vec<&'a str>,
}

/// The first fault in `msl`.
pub fn check(msl: &str) -> Result<(), String> {
    let functions = functions(msl);
    let structs: HashMap<_, _> = (msl.lines())
        .filter_map(|line| Some((line.strip_prefix("struct ")?.strip_suffix(" {")?, line)))
        .map(|(name, line)| (name, items(msl, line, "};")))
        .collect();

    let parameters = functions.values().flat_map(|function| &function.parameters);
    for item in parameters.chain(structs.values().flatten()) {
        if spaces(&item.ty).len() != item.ty.matches(['&', '*']).count() {
            return Err(format!("`{}` needs an address space for each pointer", item.name));
        }
    }
    for caller in functions.values() {
        for line in &caller.body {
            if line.trim_start().starts_with("threadgroup ") && !caller.is_kernel {
                return Err(format!("only a kernel can declare `{}`", line.trim()));
            }
            let Some((callee, arguments)) = call(line) else { continue };
            let parameters = functions.get(callee).map_or(&[][..], |callee| &callee.parameters);
            for (argument, parameter) in arguments.into_iter().zip(parameters) {
                let (wanted, found) =
                    (spaces(&parameter.ty), spaces_of(argument, caller, &structs));
                if !found.starts_with(&wanted) {
                    return Err(format!(
                        "`{argument}` is in {found:?}, and `{callee}` takes it in {wanted:?}"
                    ));
                }
            }
        }
    }
    Ok(())
}

/// All but naga's own helpers, which it overloads for each address space.
fn functions(msl: &str) -> HashMap<&str, Function<'_>> {
    let heads = msl.lines().enumerate().filter(|(_, line)| !line.starts_with(' '));
    let function = |(at, head): (usize, _)| {
        let (qualifiers, name) = str::strip_suffix(head, '(')?.rsplit_once(' ')?;
        let lines = || msl.lines().skip(at);
        let end = lines().find(|line| line.starts_with(')'))?;
        let body = lines().skip_while(|line| *line != end).take_while(|line| *line != "}");
        let is_kernel = qualifiers.split(' ').any(|word| word == "kernel");
        Some((
            name,
            Function { is_kernel, parameters: items(msl, head, end), body: body.collect() },
        ))
    };
    heads.filter_map(function).filter(|(name, _)| !name.starts_with("naga_")).collect()
}

/// The callee and the arguments, if `line` is `f(…);` or `T x = f(…);`.
fn call(line: &str) -> Option<(&str, Vec<&str>)> {
    let (before, list) = line.strip_suffix(");")?.split_once('(')?;
    let mut depth = 0;
    let arguments = list.split(|character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        character == ',' && depth == 0
    });
    Some((before.rsplit(' ').next()?, arguments.map(str::trim).collect()))
}

/// The address spaces of what `argument` refers to, from the outside in.
fn spaces_of<'a>(
    argument: &str,
    caller: &'a Function<'_>,
    structs: &'a HashMap<&str, Vec<Item>>,
) -> Vec<&'a str> {
    let mut names = argument.trim_start_matches('*').split(|each| !is_in_name(each));
    let (root, member) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    let parameter = caller.parameters.iter().find(|parameter| parameter.name == root);
    let Some(parameter) = parameter.filter(|parameter| parameter.ty.ends_with(['&', '*'])) else {
        let declared = format!(" {root};");
        let mut lines = caller.body.iter().map(|line| line.trim_start());
        let is_shared =
            lines.any(|line| line.starts_with("threadgroup ") && line.ends_with(&declared));
        return vec![if is_shared { "threadgroup" } else { "thread" }];
    };
    let mut found = spaces(&parameter.ty);
    let members = structs.get(parameter.referent()).into_iter().flatten();
    found.extend(members.filter(|each| each.name == member).flat_map(|each| spaces(&each.ty)));
    if argument.starts_with('*')
        || argument.starts_with(&format!("{root}[")) && argument.contains("].inner->")
    {
        found.remove(0);
    }
    found
}
