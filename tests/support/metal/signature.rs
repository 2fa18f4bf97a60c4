//! Reads an entry point's parameters and result out of MSL.

/// The keyword of an entry point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Vertex,
    Fragment,
    Kernel,
}

/// A parameter, or a member of the `[[stage_in]]` or result struct.
#[derive(Clone, Debug)]
pub struct Item {
    /// As written, with an alias replaced by what it stands for.
    pub ty: String,
    pub name: String,
    /// Such as `user(loc0)` and `flat`.
    pub attributes: Vec<String>,
    /// The length, if it is declared as an array.
    pub length: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// The language version that the first line states.
    pub version: (u8, u8),
    pub stage: Stage,
    pub name: String,
    pub attributes: Vec<String>,
    pub parameters: Vec<Item>,
    /// The members of the `[[stage_in]]` parameter.
    pub stage_in: Vec<Item>,
    /// The members of the result.
    pub outputs: Vec<Item>,
    /// The type and the members of each argument buffer.
    pub argument_buffers: Vec<(String, Vec<Item>)>,
    pub function_constants: Vec<Item>,
}

impl Item {
    /// The attribute that says which value this is: `position`, `buffer(3)`, `color(0)index(1)`.
    pub fn key(&self) -> String {
        let key = self.attributes.first().map_or("", String::as_str);
        match self.attributes.get(1) {
            Some(index) if index == "index(1)" => format!("{key}{index}"),
            _ => key.to_owned(),
        }
    }

    /// The first attribute, as its name and what stands in its brackets.
    pub fn role(&self) -> (&str, &str) {
        let first = self.attributes.first().map_or("", String::as_str);
        first.trim_end_matches(')').split_once('(').unwrap_or((first, ""))
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|other| other == attribute)
    }

    pub fn is_threadgroup_memory(&self) -> bool {
        self.ty.starts_with("threadgroup ")
    }

    /// The last word of a reference's type.
    pub fn referent(&self) -> &str {
        self.ty.trim_end_matches('&').rsplit(' ').next().unwrap_or_default()
    }

    /// The type of one resource, and how many slots or ids the item takes.
    pub fn elements(&self) -> (&str, u32) {
        let array = self.ty.strip_prefix("metal::array<").and_then(|rest| {
            let (element, length) = rest.strip_suffix('>')?.rsplit_once(", ")?;
            Some((element, length.parse().ok()?))
        });
        let (element, length) = array.unwrap_or((&self.ty, self.length.unwrap_or(1)));
        let element = element
            .strip_prefix("NagaArgumentBufferWrapper<")
            .map_or(element, |rest| &rest[..rest.len() - 1]);
        (element.trim_start_matches("metal::"), length)
    }

    /// The type without `metal::`.
    pub fn plain_type(&self) -> &str {
        self.ty.trim_start_matches("metal::")
    }
}

impl Signature {
    /// The signature of the only entry point in `msl`.
    pub fn read(msl: &str) -> Result<Self, String> {
        let version = msl.strip_prefix("// language: metal").and_then(|rest| {
            let (major, minor) = rest.lines().next()?.split_once('.')?;
            Some((major.parse().ok()?, minor.parse().ok()?))
        });
        let heads: Vec<_> = msl.lines().filter_map(|line| Some((line, head(line)?))).collect();
        let [(line, (attributes, stage, result, name))] = heads.as_slice() else {
            return Err(format!("there are {} entry points, not one", heads.len()));
        };
        let parameters = items(msl, line, ") {");
        let members = |ty: &str| items(msl, &format!("struct {ty} {{"), "};");
        let stage_in = parameters.iter().filter(|item| item.has("stage_in"));
        let argument_buffers = (parameters.iter().filter(|item| item.role().0 == "buffer"))
            .map(|item| (item.referent().to_owned(), members(item.referent())))
            .filter(|(_, members)| members.iter().any(|member| member.role().0 == "id"));
        let constants = msl.lines().filter(|line| line.contains("[[function_constant("));
        Ok(Self {
            argument_buffers: argument_buffers.collect(),
            function_constants: constants.map(|line| item(msl, line)).collect(),
            version: version.ok_or("the first line states no language version")?,
            stage: *stage,
            name: name.to_string(),
            attributes: attributes.clone(),
            stage_in: stage_in.flat_map(|item| members(&item.ty)).collect(),
            outputs: members(result),
            parameters,
        })
    }
}

/// Takes apart a line like `[[early_fragment_tests]] fragment fsOutput fs(`.
fn head(line: &str) -> Option<(Vec<String>, Stage, &str, &str)> {
    let (attributes, rest) = line.rsplit_once("]] ").unwrap_or(("", line));
    let [stage, result, name] = rest.strip_suffix('(')?.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let stage = match stage {
        "vertex" => Stage::Vertex,
        "fragment" => Stage::Fragment,
        "kernel" => Stage::Kernel,
        _ => return None,
    };
    Some((split_attributes(attributes), stage, result, name))
}

fn split_attributes(text: &str) -> Vec<String> {
    text.split(['[', ']', ',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The declarations, one to a line, between the lines `first` and `last`.
pub fn items(msl: &str, first: &str, last: &str) -> Vec<Item> {
    let lines = msl.lines().skip_while(|line| *line != first).skip(1);
    lines.take_while(|line| *line != last).map(|line| item(msl, line)).collect()
}

pub fn item(msl: &str, line: &str) -> Item {
    let line = line.trim_matches([' ', ',', ';']);
    let (declaration, rest) = line.split_once(" [[").unwrap_or((line, ""));
    let (attributes, array) = rest.split_once("]]").unwrap_or_default();
    let (ty, name) = declaration.rsplit_once(' ').unwrap_or((declaration, ""));
    let alias = format!(" {ty};");
    let mut aliases = msl.lines().filter(|_| !attributes.is_empty());
    let aliased = aliases.find_map(|line| line.strip_prefix("typedef ")?.strip_suffix(&alias));
    Item {
        ty: aliased.unwrap_or(ty).to_owned(),
        name: name.to_owned(),
        attributes: split_attributes(attributes),
        length: array.trim_matches([' ', '[', ']']).parse().ok(),
    }
}
