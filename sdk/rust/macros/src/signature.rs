//! Reads as much of a function's signature as `#[kernel]` needs. rustc has checked its syntax.

use proc_macro::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};

pub struct Problem(pub Span, pub &'static str);

/// The parts are source text, with every lifetime made `'static`.
#[derive(Default)]
pub struct Signature {
    pub visibility: String,
    pub name: String,
    /// The declarations of the type and constant parameters.
    pub generics: String,
    pub generic_names: Vec<String>,
    /// The contents of a `where` clause.
    pub bounds: String,
    pub is_unsafe_to_launch: bool,
    /// Types that together tell one instance of a generic kernel from another.
    instance_types: String,
    parameter_types: Vec<String>,
}

impl Signature {
    pub fn parse(item: TokenStream) -> Result<Self, Problem> {
        let tokens: Vec<TokenTree> = item.into_iter().collect();
        let Some(keyword) = tokens.iter().position(|token| is(token, "fn")) else {
            return Err(Problem(Span::call_site(), "#[kernel] goes on a function"));
        };
        let mut signature = Self { name: tokens[keyword + 1].to_string(), ..Self::default() };
        if !signature.name.is_ascii() {
            return Err(Problem(tokens[keyword + 1].span(), "a kernel's name must be ASCII"));
        }
        signature.read_qualifiers(&tokens[..keyword])?;

        let rest = &tokens[keyword + 2..tokens.len() - 1];
        let list = outside_brackets(rest).find(|&at| parenthesized(&rest[at]).is_some());
        let list = list.ok_or(Problem(Span::call_site(), "a kernel needs a body"))?;
        if list > 0 {
            signature.read_generics(&rest[1..list - 1]);
        }
        signature.read_parameters(&parenthesized(&rest[list]).unwrap_or_default())?;
        signature.read_ending(&rest[list + 1..])?;
        Ok(signature)
    }

    /// The kernel's name in the module.
    pub fn symbol(&self) -> &str {
        self.name.trim_start_matches("r#")
    }

    /// Three arguments that identify this kernel, or this instance of a generic one: the module, the
    /// types' names, and an id.
    pub fn instance(&self) -> String {
        match self.instance_types.as_str() {
            "" => "\"\", \"\", ::lockstep::__private::instance_id::<Self>()".into(),
            types => format!(
                "::core::module_path!(),
                 ::core::any::type_name::<({types})>(),
                 ::lockstep::__private::instance_id::<(Self, {types})>()"
            ),
        }
    }

    /// Joins what `write` makes of each parameter's name and type.
    pub fn for_each_parameter(&self, write: impl Fn(&str, &str) -> String) -> String {
        let types = self.parameter_types.iter().enumerate();
        types.map(|(index, type_)| write(&format!("argument_{index}"), type_)).collect()
    }

    fn read_qualifiers(&mut self, tokens: &[TokenTree]) -> Result<(), Problem> {
        if let Some(token) = tokens.iter().find(|token| is(token, "async")) {
            return Err(Problem(token.span(), "a kernel cannot be async"));
        }
        self.is_unsafe_to_launch = tokens.iter().any(|token| is(token, "unsafe"));
        if let Some(at) = tokens.iter().position(|token| is(token, "pub")) {
            let has_scope = tokens.get(at + 1).and_then(parenthesized).is_some();
            self.visibility = text(&tokens[at..=at + usize::from(has_scope)]);
        }
        Ok(())
    }

    fn read_generics(&mut self, tokens: &[TokenTree]) {
        for declaration in split_at_commas(tokens).filter(|tokens| !is(&tokens[0], "'")) {
            self.generics += &(text(declaration) + ",");
            let is_constant = is(&declaration[0], "const");
            let name = declaration[usize::from(is_constant)].to_string();
            if is_constant {
                let type_ = text(&declaration[3..]).to_uppercase();
                self.instance_types += &format!("::lockstep::__private::Const{type_}<{name}>,");
            } else {
                self.instance_types += &format!("{name},");
                // This keeps references to the host's variables out of closures.
                self.bounds += &format!("{name}: 'static,");
            }
            self.generic_names.push(name);
        }
    }

    fn read_parameters(&mut self, tokens: &[TokenTree]) -> Result<(), Problem> {
        for parameter in split_at_commas(tokens) {
            let Some(colon) = (1..parameter.len()).find(|&at| is_lone_colon(parameter, at)) else {
                return Err(Problem(parameter[0].span(), "a kernel cannot be a method"));
            };
            let type_ = &parameter[colon + 1..];
            if let Some(token) = type_.iter().find(|token| is(token, "impl")) {
                let advice = "give this type a name in the kernel's generics, as in <F: Fn()>";
                return Err(Problem(token.span(), advice));
            }
            // Every thread gets the same `&mut`, so the caller must vouch that they keep apart.
            self.is_unsafe_to_launch |= is(&type_[0], "&") && type_.iter().any(|t| is(t, "mut"));
            self.parameter_types.push(text(type_));
        }
        Ok(())
    }

    fn read_ending(&mut self, tokens: &[TokenTree]) -> Result<(), Problem> {
        let clause = tokens.iter().position(|token| is(token, "where")).unwrap_or(tokens.len());
        if clause > 0 && !is(&tokens[clause - 1], "()") {
            let advice = "a kernel returns nothing; store its result through a parameter";
            return Err(Problem(tokens[clause - 1].span(), advice));
        }
        self.bounds += &text(tokens.get(clause + 1..).unwrap_or_default());
        Ok(())
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    token.to_string() == text
}

fn is_joined(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(mark) if *mark == character && mark.spacing() == Spacing::Joint)
}

fn is_lone_colon(tokens: &[TokenTree], at: usize) -> bool {
    let starts_path =
        is_joined(&tokens[at], ':') && tokens.get(at + 1).is_some_and(|next| is(next, ":"));
    is(&tokens[at], ":") && !starts_path && !is_joined(&tokens[at - 1], ':')
}

fn parenthesized(token: &TokenTree) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
            Some(group.stream().into_iter().collect())
        }
        _ => None,
    }
}

/// The positions that are not between `<` and `>`.
fn outside_brackets(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        let is_arrow = at > 0 && is_joined(&tokens[at - 1], '-');
        depth += i32::from(is(&tokens[at], "<")) - i32::from(is(&tokens[at], ">") && !is_arrow);
        depth == 0
    })
}

fn split_at_commas(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    let ends = outside_brackets(tokens).filter(|&at| is(&tokens[at], ",")).chain([tokens.len()]);
    let mut next = 0;
    ends.map(move |end| &tokens[std::mem::replace(&mut next, end + 1)..end])
        .filter(|piece| !piece.is_empty())
}

fn text(tokens: &[TokenTree]) -> String {
    with_static_lifetimes(tokens.iter().cloned().collect()).to_string()
}

/// Whatever a kernel borrows outlives it. The references in `Fn(&T)` are left alone.
fn with_static_lifetimes(tokens: TokenStream) -> TokenStream {
    let lifetime = || -> [TokenTree; 2] {
        [Punct::new('\'', Spacing::Joint).into(), Ident::new("static", Span::call_site()).into()]
    };
    let mut result = TokenStream::new();
    let mut tokens = tokens.into_iter().peekable();
    let mut is_first = true;
    while let Some(token) = tokens.next() {
        if is(&token, "'") {
            tokens.next();
            result.extend(lifetime());
        } else if is_first && is(&token, "&") && !tokens.peek().is_some_and(|next| is(next, "'")) {
            result.extend([token].into_iter().chain(lifetime()));
        } else if let TokenTree::Group(group) = token {
            // A type that a macro passed on is wrapped in a group without delimiters.
            let inner = match group.delimiter() {
                Delimiter::None => with_static_lifetimes(group.stream()),
                _ => group.stream(),
            };
            result.extend([TokenTree::from(Group::new(group.delimiter(), inner))]);
        } else {
            result.extend([token]);
        }
        is_first = false;
    }
    result
}
