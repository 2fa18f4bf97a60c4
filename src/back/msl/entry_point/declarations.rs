//! Reads the types and names that naga has chosen out of its text. It reports them nowhere else.

use naga::FastHashMap;

const INDENT: &str = "    ";

/// The struct in which naga wraps each element of a binding array.
pub(super) const ARRAY_ELEMENT: &str = "NagaArgumentBufferWrapper";

/// A parameter or a member.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub(super) ty: &'a str,
    pub(super) name: &'a str,
}

impl<'a> Declaration<'a> {
    /// Reads an indented line.
    fn read(line: &'a str) -> Option<Self> {
        let line = line.strip_prefix(INDENT)?.trim_end_matches([',', ';', '\n']);
        let (ty, name) = line.rsplit_once(' ')?;
        Some(Self { ty, name })
    }

    /// `T`, for a reference like `thread T&`.
    pub(super) fn referent(self) -> Option<&'a str> {
        self.ty.split_once(' ')?.1.strip_suffix('&')
    }

    /// The type of one resource, for a binding array.
    pub(super) fn array_element(self) -> Option<&'a str> {
        self.ty.split_once(ARRAY_ELEMENT)?.1.strip_prefix('<')?.strip_suffix(">*")
    }
}

pub(super) struct Signature<'a> {
    pub(super) result: &'a str,
    pub(super) name: &'a str,
    pub(super) parameters: Vec<Declaration<'a>>,
}

impl<'a> Signature<'a> {
    /// Each parameter has a line. Inside a function, no line starts with `)`.
    pub(super) fn of_last_function(code: &'a str) -> Option<Self> {
        let mut lines = code.rsplit('\n').skip_while(|&line| line != ") {").skip(1);
        let mut parameters = Vec::new();
        let head = loop {
            let line = lines.next()?;
            let Some(parameter) = Declaration::read(line) else { break line };
            parameters.push(parameter);
        };
        parameters.reverse();
        let (result, name) = head.strip_suffix('(')?.rsplit_once(' ')?;
        Some(Self { result, name, parameters })
    }
}

/// The members of the struct `name`, without naga's padding.
pub(super) fn members<'a>(code: &'a str, name: &str) -> impl Iterator<Item = Declaration<'a>> {
    let definition =
        code.split_once(&["\nstruct ", name, " {\n"].concat()).map_or("", |(_, rest)| rest);
    definition.split('\n').map_while(Declaration::read).filter(|each| !each.name.ends_with(']'))
}

/// Gives each parameter that is one of the `arrays`, by name, the type that goes with it.
///
/// naga fixes the address space of a binding array, but it depends on where the array is bound.
pub(super) fn retype_binding_arrays(code: &str, arrays: &[(&str, String)]) -> String {
    let arrays: FastHashMap<_, _> = arrays.iter().map(|(name, ty)| (*name, ty)).collect();
    let mut retyped = String::with_capacity(code.len());
    for line in code.split_inclusive('\n') {
        let parameter = Declaration::read(line).filter(|each| each.array_element().is_some());
        match parameter.and_then(|each| Some((each.ty, arrays.get(each.name)?))) {
            Some((old, new)) => retyped.push_str(&line.replacen(old, new, 1)),
            None => retyped.push_str(line),
        }
    }
    retyped
}
