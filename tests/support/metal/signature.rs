//! Reads an entry point's parameters and result out of naga's MSL.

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
    pub is_array: bool,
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
        Ok(Self {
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
fn items(msl: &str, first: &str, last: &str) -> Vec<Item> {
    let lines = msl.lines().skip_while(|line| *line != first).skip(1);
    let item = |line: &str| {
        let line = line.trim_matches([' ', ',', ';']);
        let (declaration, rest) = line.split_once(" [[").unwrap_or((line, ""));
        let (attributes, array) = rest.split_once("]]").unwrap_or_default();
        let (ty, name) = declaration.rsplit_once(' ').unwrap_or((declaration, ""));
        let alias = format!(" {ty};");
        let aliased = msl.lines().find_map(|l| l.strip_prefix("typedef ")?.strip_suffix(&alias));
        Item {
            ty: aliased.unwrap_or(ty).to_owned(),
            name: name.to_owned(),
            attributes: split_attributes(attributes),
            is_array: !array.is_empty(),
        }
    };
    lines.take_while(|line| *line != last).map(item).collect()
}
